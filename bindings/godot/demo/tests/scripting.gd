extends "case.gd"
## Rays, edits, undo and saving. None of them needs a frame to have passed.


func test_a_ray_gives_the_ground_or_nothing() -> void:
	var terrain := add_terrain("nodes = { height = 'x', material = 7 }")
	var hit := terrain.raycast(Vector3(3, 50, 0), Vector3(3, -50, 0))
	check_near(hit.position.distance_to(Vector3(3, 3, 0)), 0, 0.01, "the position's error")
	check_near(hit.normal.distance_to(Vector3(-1, 1, 0).normalized()), 0, 0.01, "the normal's")
	check(hit.material == 7, "it has the material")
	check(terrain.raycast(Vector3(3, 50, 0), Vector3(3, 40, 0)).is_empty(), "a short ray misses")


func test_a_ray_hits_only_within_the_bounds() -> void:
	var terrain := add_terrain("nodes.height = 10")
	terrain.bounds = AABB(Vector3.ZERO, Vector3(20, 20, 20))
	check_near(height_at(terrain, 0, 30), 10, 0.01, "the ground at the edge of the bounds' chunk")
	check(is_nan(height_at(terrain, 40, 0)), "a ray beside that chunk misses")
	var hit := terrain.raycast(Vector3(-50, 5, 5), Vector3(50, 5, 5))
	check_near(hit.position.x, 0, 0.01, "where a ray from outside meets the ground")


func test_each_brush_changes_the_ground() -> void:
	var terrain := add_terrain()
	terrain.dig(Vector3(0, 10, 0), 4)
	terrain.build(Vector3(20, 10, 0), 4, 3)
	terrain.dig_box(Vector3(40, 10, 0), Vector3(4, 6, 4))
	terrain.build_box(Vector3(60, 10, 0), Vector3(4, 6, 4))
	terrain.flatten(Vector3(80, 12, 0), 5)
	for pair: Array in [[0, 6], [20, 14], [40, 7], [60, 13], [80, 12]]:
		check_near(height_at(terrain, pair[0], 0), pair[1], 0.01, "the height at x = %d" % pair[0])

	terrain.paint(Vector3(100, 10, 0), 4, 9)
	check(terrain.raycast(Vector3(100, 50, 0), Vector3(100, 0, 0)).material == 9, "paint shows")
	terrain.smooth(Vector3(60, 13, 0), 12)
	check(height_at(terrain, 60, 0) < 12.5, "smoothing wears the box down")


func test_undo_takes_back_a_step_and_redo_brings_it_again() -> void:
	var terrain := add_terrain()
	var signals: Array[bool] = []
	terrain.edited.connect(func() -> void: signals.append(true))
	check(not terrain.undo(), "there is nothing to undo")

	terrain.begin_step()
	terrain.dig(Vector3(0, 10, 0), 4)
	terrain.dig(Vector3(0, 6, 0), 4)
	terrain.end_step()
	check(terrain.undo(), "there is a step to undo")
	check_near(height_at(terrain, 0, 0), 10.25, 0.01, "the ground after the undo")
	check(terrain.redo(), "there is a step to redo")
	check_near(height_at(terrain, 0, 0), 2, 0.01, "the ground after the redo")
	await frames(1)
	check(signals.size() == 4, "each change was signalled")


func test_a_save_loads_again_and_only_saving_changes_it() -> void:
	const SAVE := "user://saves/slot.world"
	var terrain := add_terrain()
	terrain.set("params/level", 20.0)
	terrain.dig(Vector3(0, 20, 0), 4)
	check(terrain.save(SAVE) == OK, "it saves")

	var loaded := LandformTerrain.new()
	add_child(loaded)
	loaded.file = SAVE
	check_near(height_at(loaded, 0, 0), 16, 0.01, "the saved pit")
	loaded.dig(Vector3(0, 16, 0), 4)
	loaded.file = SAVE
	check_near(height_at(loaded, 0, 0), 16, 0.01, "the pit without the unsaved edit")

	check(loaded.undo(), "the saved edit can be undone")
	check(loaded.save(SAVE) == OK, "it saves over its own file")
	terrain.set("params/level", 50.0)
	terrain.file = SAVE
	check_near(height_at(terrain, 0, 0), 20, 0.01, "the ground in the second save")


func test_bad_arguments_give_errors_and_lose_nothing() -> void:
	var terrain := add_terrain()
	check(terrain.dig(Vector3.ZERO, -1) == ERR_INVALID_PARAMETER, "a radius must be positive")
	check(terrain.dig(Vector3.INF, 1) == ERR_INVALID_PARAMETER, "a centre must be finite")
	check(terrain.build(Vector3.ZERO, 1, 256) == ERR_INVALID_PARAMETER, "a material is a byte")
	check(terrain.raycast(Vector3.ZERO, Vector3.INF).is_empty(), "a ray must be finite")
	check(terrain.save(write("notes.txt", "mine")) != OK, "only a world is replaced")
	check(FileAccess.get_file_as_string("user://notes.txt") == "mine", "the file is whole")

	terrain.file = ""
	check(terrain.dig(Vector3.ZERO, 1) == ERR_INVALID_PARAMETER, "digging needs a terrain")
	check(not terrain.undo() and not terrain.is_ground_ready(Vector3.ZERO), "so does all else")
