extends SceneTree
## Runs in an exported pack. A graph, a graph of its heightmap, and a world of that must agree.


func _initialize() -> void:
	var heights: Array[float] = []
	for file: String in ["res://alpine.toml", "res://images.toml", "res://images.world"]:
		var terrain := LandformTerrain.new()
		terrain.file = file
		var hit := terrain.raycast(Vector3(4, 500, 4), Vector3(4, -500, 4))
		heights.append(hit.position.y if hit else NAN)
		terrain.free()

	# alpine.toml's rock is up to 6 m rougher than its heightmap.
	var has_passed := absf(heights[0] - heights[1]) < 6 and heights[1] == heights[2]
	print("The pack's heights are ", heights)
	quit(0 if has_passed else 1)
