extends "case.gd"
## Nodes that are freed, moved or reloaded while their terrain is on its way.


func test_a_terrain_can_be_freed_at_any_moment() -> void:
	var alpine := FileAccess.get_file_as_string("res://alpine.toml")
	var crate := add_crate(Vector3(0, 200, 0))
	for wait: int in [0, 1, 2, 5, 20, 80]:
		var terrain := add_terrain(alpine)
		terrain.view_distance = 2048
		await frames(wait)
		terrain.free()
		check(not is_held(crate), "the crate is let go")
	await frames(1)
	check(Node.get_orphan_node_ids().is_empty(), "no node is left behind")


func test_freeing_a_terrain_cuts_its_erosion_short() -> void:
	var terrain := add_terrain(
		"""
		extent = { min = -4096, max = 4096, cell = 2 }
		nodes.height = 'erode(200 * fbm(p.xz, size = 900, octaves = 9))'
		surface.water = 0
		scatter.pines.spacing = 8
		"""
	)
	await frames(3)
	OS.delay_msec(100)
	var started := Time.get_ticks_msec()
	terrain.free()
	check(Time.get_ticks_msec() - started < 1000, "it does not wait for the erosion")


func test_a_signal_s_handler_can_call_the_terrain_and_free_it() -> void:
	var terrain := add_terrain()
	var heights: Array[float] = []
	var measure := func(_node: Node) -> void: heights.append(height_at(terrain, 0, 0))
	get_tree().node_added.connect(measure)
	await terrain.settled
	get_tree().node_added.disconnect(measure)
	terrain.queue_free()
	check(heights.size() > 16, "the handler ran for each mesh")


func test_a_terrain_can_leave_the_tree_and_come_back() -> void:
	var terrain := add_terrain()
	await frames(3)
	remove_child(terrain)
	await frames(3)
	var crate := add_crate(Vector3(5, 12, 5))
	add_child(terrain)
	await until(crate.is_sleeping, "the crate comes to rest")
	check_near(crate.position.y, 10.75, 0.05, "its height")


func test_a_script_can_extend_the_node() -> void:
	var script := GDScript.new()
	script.source_code = "extends LandformTerrain\nfunc _process(_delta): pass"
	script.reload()
	var terrain: LandformTerrain = script.new()
	terrain.file = write("graph.toml", PLAIN)
	terrain.view_distance = 64
	add_child(terrain)
	await settle(terrain)


func test_a_duplicate_makes_its_own_meshes() -> void:
	var terrain := add_terrain()
	terrain.set("params/level", 20.5)
	await settle(terrain)
	var copy: LandformTerrain = terrain.duplicate()
	add_child(copy)
	await settle(copy)
	var count := shown(terrain, "MeshInstance3D").size()
	check(shown(copy, "MeshInstance3D").size() == count, "it has as many meshes")
	check_near(height_at(copy, 0, 0), 20.5, 0.01, "its ground")


func test_the_demo_can_be_reloaded_in_mid_stream() -> void:
	var tree := get_tree()
	tree.change_scene_to_file("res://main.tscn")
	for wait: int in [3, 10, 40]:
		await frames(wait)
		check(tree.reload_current_scene() == OK, "the scene reloads")
	await frames(3)
	await until(tree.current_scene.get_node("Player").is_on_floor, "the player lands")
	tree.unload_current_scene()
