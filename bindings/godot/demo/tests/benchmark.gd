extends SceneTree
## Flies over alpine.toml with colliders on, and prints the add-on's time and memory.
##
## It runs in real time, since the meshes are made in real time. It fails if a target is missed.
##     godot --headless --path demo --script tests/benchmark.gd -- SECONDS METRES_PER_SECOND

const MAX_MSEC_AT_99TH_PERCENTILE := 2.0
## How much the memory's peak may grow from the flight's second quarter to its last.
const MAX_MEMORY_GROWTH := 1.1
const ALTITUDE := 6.0
## Mountains take more memory than lowland, so each quarter of the flight must cross both.
const DEFAULT_SECONDS := 180.0


## Notes the time at which its turn comes in each frame.
class Clock:
	extends Node

	var usec := 0

	func _process(_delta: float) -> void:
		usec = Time.get_ticks_usec()


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	var seconds := float(arguments[0]) if arguments.size() > 0 else DEFAULT_SECONDS
	var speed := float(arguments[1]) if arguments.size() > 1 else 30.0
	Engine.max_fps = 60
	_fly(seconds, speed)


func _fly(seconds: float, speed: float) -> void:
	# Nodes take their turns in order, so the terrain's lies between the clocks'.
	var before := Clock.new()
	var terrain := LandformTerrain.new()
	var after := Clock.new()
	var flyer := CharacterBody3D.new()
	terrain.file = "res://alpine.toml"
	flyer.add_child(Camera3D.new())
	for node: Node in [before, terrain, after, flyer]:
		root.add_child(node)
	await terrain.settled
	print("The first view was whole after %.1f s." % (Time.get_ticks_msec() / 1000.0))

	var msecs: Array[float] = []
	var peak_bytes: Array[int] = [0, 0, 0, 0]
	var ready_frames := 0
	var frames := int(seconds * 60)
	for frame in frames:
		var place := Vector3(0.8, 0, 0.6) * speed * frame / 60
		var ground := terrain.raycast(place + Vector3.UP * 300, place + Vector3.DOWN * 300)
		flyer.position = ground.position + Vector3.UP * ALTITUDE
		await process_frame
		msecs.append((after.usec - before.usec) / 1000.0)
		ready_frames += int(terrain.is_ground_ready(ground.position))
		var quarter := floori(4.0 * frame / frames)
		peak_bytes[quarter] = maxi(peak_bytes[quarter], _resident_bytes())

	var stopped := Time.get_ticks_msec()
	while not terrain.is_settled():
		await process_frame
	print("The view caught up %d ms after the flight." % (Time.get_ticks_msec() - stopped))
	print("The ground below had its colliders in %d of %d frames." % [ready_frames, frames])
	quit(0 if _report(msecs, peak_bytes) else 1)


## Prints the figures, and says whether they meet the targets.
func _report(msecs: Array[float], peak_bytes: Array[int]) -> bool:
	msecs.sort()
	var median := msecs[floori(0.5 * msecs.size())]
	var slow := msecs[floori(0.99 * msecs.size())]
	print("ms a frame: median %.2f, 99th percentile %.2f, worst %.2f" % [median, slow, msecs[-1]])
	print("Peak MB in each quarter: ", peak_bytes.map(func(bytes: int) -> int: return bytes >> 20))
	var is_flat := peak_bytes[3] <= MAX_MEMORY_GROWTH * peak_bytes[1]
	return slow < MAX_MSEC_AT_99TH_PERCENTILE and is_flat


## The whole process's, since Godot's own figure leaves out the add-on's memory. This needs Linux.
func _resident_bytes() -> int:
	const PAGE_BYTES := 4096
	var fields := FileAccess.open("/proc/self/statm", FileAccess.READ).get_line().split(" ")
	return int(fields[1]) * PAGE_BYTES
