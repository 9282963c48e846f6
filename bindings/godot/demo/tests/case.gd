extends Node3D
## What the tests share. Each runs in a node of its own, which is freed afterwards.

const TIMEOUT_MSEC := 60_000
## Level ground at y = 10.25, with a sea under it and objects on it.
const PLAIN := """
seed = 4
params = { level = 10.25, shift = [0, 0] }
nodes.height = 'level + 0 * dot(shift, shift)'
surface = { color = "color('#336699')", water = 8 }
scatter.pines = { spacing = 4, model = 'pine' }
"""

var checks := 0
var failures := 0


func check(holds: bool, what: String) -> void:
	checks += 1
	if not holds:
		failures += 1
		printerr("Expected that ", what)


func check_near(actual: float, expected: float, tolerance: float, what: String) -> void:
	check(absf(actual - expected) <= tolerance, "%s is %s, but it is %s" % [what, expected, actual])


## Checks that a condition comes true in some later frame.
func until(condition: Callable, what: String) -> void:
	var deadline := Time.get_ticks_msec() + TIMEOUT_MSEC
	while not condition.call():
		if Time.get_ticks_msec() > deadline:
			check(false, what)
			return
		await get_tree().process_frame
	check(true, what)


func settle(terrain: LandformTerrain) -> void:
	await frames(2)
	await until(terrain.is_settled, "the terrain settles")


func frames(count: int) -> void:
	for frame in count:
		await get_tree().process_frame


func write(file_name: String, text: String) -> String:
	var path := "user://" + file_name
	FileAccess.open(path, FileAccess.WRITE).store_string(text)
	return path


func add_terrain(graph := PLAIN) -> LandformTerrain:
	var terrain := LandformTerrain.new()
	terrain.file = write("graph.toml", graph)
	terrain.view_distance = 64
	add_child(terrain)
	return terrain


## A cube of 1 m.
func add_crate(place: Vector3) -> RigidBody3D:
	var crate := RigidBody3D.new()
	var shape := CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	crate.add_child(shape)
	crate.position = place
	add_child(crate)
	return crate


func is_held(body: RigidBody3D) -> bool:
	return PhysicsServer3D.body_get_mode(body.get_rid()) == PhysicsServer3D.BODY_MODE_STATIC


func height_at(terrain: LandformTerrain, x: float, z: float) -> float:
	var hit := terrain.raycast(Vector3(x, 500, z), Vector3(x, -500, z))
	return hit.position.y if hit else NAN


func shown(terrain: LandformTerrain, type: String) -> Array[Node]:
	var nodes := terrain.find_children("*", type, true, false)
	return nodes.filter(func(node: Node3D) -> bool: return node.is_visible_in_tree())
