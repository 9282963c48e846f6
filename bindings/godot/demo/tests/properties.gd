extends "case.gd"
## The node's properties, and what it shows.


func test_the_ground_has_its_colour_and_faces_up() -> void:
	var terrain := add_terrain()
	await settle(terrain)
	var meshes := shown(terrain, "MeshInstance3D")
	check(meshes.size() >= 16, "meshes cover the view")
	for instance: MeshInstance3D in meshes:
		var arrays := instance.mesh.surface_get_arrays(0)
		var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
		var indices: PackedInt32Array = arrays[Mesh.ARRAY_INDEX]
		var face := Plane(points[indices[0]], points[indices[1]], points[indices[2]])
		check_near(face.normal.y, 1, 0.001, "the front face's normal")
		check_near((instance.transform * points[0]).y, 10.25, 0.001, "a vertex's height")
		check(arrays[Mesh.ARRAY_COLOR][0].to_html(false) == "336699", "it has the graph's colour")


func test_a_shader_gets_normals_and_layers_or_the_material() -> void:
	const SLOPE := "nodes = { height = '0.75 * z + 0.1', material = 7, a = 1, b = 0, c = 4 }\n"
	var plain := add_terrain(SLOPE)
	var layered := add_terrain(SLOPE + "surface.layers = ['a', 'b', 'c']")
	await settle(plain)
	await settle(layered)

	var arrays: Array = shown(plain, "MeshInstance3D")[0].mesh.surface_get_arrays(0)
	check(
		arrays[Mesh.ARRAY_NORMAL][-1].distance_to(Vector3(0, 0.8, -0.6)) < 0.001, "it has normals"
	)
	check(arrays[Mesh.ARRAY_TEX_UV][-1] == Vector2(7, 0), "it has the material")
	arrays = shown(layered, "MeshInstance3D")[0].mesh.surface_get_arrays(0)
	check(arrays[Mesh.ARRAY_TEX_UV][-1].is_equal_approx(Vector2(0.2, 0)), "it has two layers")
	check(arrays[Mesh.ARRAY_TEX_UV2][-1].is_equal_approx(Vector2(0.8, 0)), "it has the next two")


func test_water_fills_a_pit_and_objects_leave_it() -> void:
	var terrain := add_terrain()
	await settle(terrain)
	var pines := _count_objects(terrain)
	check(pines > 100, "there are pines")
	check(_water(terrain).is_empty(), "no water shows")

	terrain.dig(Vector3(16, 10, 16), 12)
	await settle(terrain)
	check(_count_objects(terrain) < pines, "some pines have gone")
	check(_water(terrain).size() == 1, "one chunk has water")
	check_near(_water(terrain)[0].get_aabb().position.y, 8, 0.001, "the water's level")

	terrain.water_visible = false
	terrain.set("scatter/pines/distance", 0)
	await settle(terrain)
	check(_water(terrain).is_empty() and _count_objects(terrain) == 0, "both can be turned off")


func test_a_layer_s_mesh_can_be_replaced() -> void:
	var terrain := add_terrain()
	var mesh := BoxMesh.new()
	terrain.set("scatter/pines/mesh", mesh)
	await settle(terrain)
	check(shown(terrain, "MultiMeshInstance3D")[0].multimesh.mesh == mesh, "the mesh is used")


func test_params_are_properties_and_keep_the_edits() -> void:
	var terrain := add_terrain()
	check(
		terrain.get("params/level") == 10.25 and terrain.get("seed") == 4, "they start as written"
	)
	check(terrain.get("params/shift") == Vector2.ZERO, "a vector is one")
	terrain.build(Vector3(0, 40, 0), 3)

	terrain.set("params/level", 20)
	check_near(height_at(terrain, 30, 0), 20, 0.01, "the ground")
	check_near(height_at(terrain, 0, 0), 43, 0.01, "the top of the edit")
	check(terrain.property_get_revert("params/level") == 10.25, "the inspector can revert it")
	terrain.set("params/level", null)
	check_near(height_at(terrain, 30, 0), 10.25, 0.01, "the ground after reverting")


func test_a_new_param_never_leaves_a_frame_without_ground() -> void:
	var terrain := add_terrain()
	await settle(terrain)
	var count := shown(terrain, "MeshInstance3D").size()
	terrain.set("params/level", 20.5)
	await frames(1)
	while not terrain.is_settled():
		check(shown(terrain, "MeshInstance3D").size() == count, "all the old or new meshes show")
		await frames(1)
	await frames(1)
	for instance: MeshInstance3D in shown(terrain, "MeshInstance3D"):
		check_near(instance.get_aabb().position.y, 20.5, 0.001, "a mesh's height")


func test_a_new_view_shows_and_settles_while_the_camera_moves() -> void:
	var terrain := add_terrain()
	var camera := Camera3D.new()
	add_child(camera)
	await settle(terrain)
	terrain.set("params/level", 20.5)
	await frames(1)
	var drift := func() -> bool:
		camera.position.x += 0.001
		return terrain.is_settled()
	await until(drift, "it settles")
	await frames(1)
	check_near(shown(terrain, "MeshInstance3D")[0].get_aabb().position.y, 20.5, 0.001, "the ground")


func test_a_scene_stores_only_the_overrides_even_while_its_graph_is_broken() -> void:
	var terrain := add_terrain()
	terrain.set("params/level", 20.0)
	await settle(terrain)
	var scene := PackedScene.new()
	scene.pack(terrain)

	write("graph.toml", "nodes.height = '('")
	var broken := scene.instantiate()
	scene = PackedScene.new()
	scene.pack(broken)
	broken.free()

	write("graph.toml", PLAIN.replace("seed = 4", "seed = 9"))
	var copy: LandformTerrain = scene.instantiate()
	add_child(copy)
	check(copy.get_child_count(true) == 0, "no mesh was stored")
	check_near(height_at(copy, 0, 0), 20, 0.01, "the overridden level")
	check(copy.get("seed") == 9, "the seed follows the file")


func test_a_bad_graph_or_file_is_reported_and_the_terrain_stays() -> void:
	var terrain := add_terrain()
	var messages: Array[String] = []
	terrain.failed.connect(func(message: String) -> void: messages.append(message))

	terrain.file = write("bad.toml", "[nodes]\nheight = 'fmb(p.xz)'")
	check("user://bad.toml:2:11" in terrain.get_error_message(), "the error has a position")
	terrain.file = "res://missing.toml"
	check("no such file" in terrain.get_error_message(), "the file is missing")
	terrain.file = write("bad.world", "not a database")
	check("not a landform world" in terrain.get_error_message(), "the file is no world")
	await frames(1)
	check(messages.size() == 3, "each failure was signalled")
	check_near(height_at(terrain, 0, 0), 10.25, 0.01, "the old ground")

	terrain.file = "user://graph.toml"
	check(terrain.get_error_message() == "", "a good file ends the error")
	terrain.set("params/level", "high")
	check("`level` must be a number" in terrain.get_error_message(), "a param's type is checked")


func test_wild_settings_do_no_harm() -> void:
	var terrain := add_terrain()
	for property: String in ["view_distance", "collision_distance", "frame_budget", "voxel_size"]:
		var original: float = terrain.get(property)
		for value: float in [-1.0, NAN, INF]:
			terrain.set(property, value)
			await frames(3)
		terrain.set(property, original)
	await settle(terrain)
	check(terrain.get_error_message() == "", "it recovers")


func test_a_graph_saved_on_windows_loads() -> void:
	var terrain := add_terrain()
	var bytes := PackedByteArray([0xEF, 0xBB, 0xBF]) + PLAIN.replace("\n", "\r\n").to_utf8_buffer()
	FileAccess.open("user://Bärenhöhle 2.TOML", FileAccess.WRITE).store_buffer(bytes)
	terrain.file = "user://Bärenhöhle 2.TOML"
	check(terrain.get_error_message() == "", "there is no error")


func _water(terrain: LandformTerrain) -> Array[Node]:
	var is_water := func(instance: MeshInstance3D) -> bool:
		return instance.material_override.transparency != BaseMaterial3D.TRANSPARENCY_DISABLED
	return shown(terrain, "MeshInstance3D").filter(is_water)


func _count_objects(terrain: LandformTerrain) -> int:
	var count := 0
	for instance: MultiMeshInstance3D in shown(terrain, "MultiMeshInstance3D"):
		count += instance.multimesh.instance_count
	return count
