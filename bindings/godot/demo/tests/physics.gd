extends "case.gd"
## Bodies and the terrain's colliders.


func test_a_body_rests_on_the_ground_and_falls_when_that_is_dug_away() -> void:
	var terrain := add_terrain()
	var crate := add_crate(Vector3(5, 14, 5))
	await until(crate.is_sleeping, "the crate comes to rest")
	check_near(crate.position.y, 10.75, 0.05, "its height")

	terrain.dig(Vector3(5, 10, 5), 6)
	await until(func() -> bool: return crate.position.y < 6, "it falls")
	await until(crate.is_sleeping, "it comes to rest again")
	check_near(crate.position.y, 4.6, 0.4, "its height in the pit")


func test_a_body_rests_on_real_terrain_far_from_the_camera() -> void:
	var terrain := add_terrain(FileAccess.get_file_as_string("res://alpine.toml"))
	var ground := height_at(terrain, 3000, -2000)
	terrain.flatten(Vector3(3000, ground, -2000), 6)
	var crate := add_crate(Vector3(3000, ground + 2, -2000))
	await until(crate.is_sleeping, "the crate comes to rest")
	check_near(crate.position.y, ground + 0.5, 0.1, "its height")


func test_colliders_follow_a_body_and_go_with_it() -> void:
	var terrain := add_terrain()
	await settle(terrain)
	check(shown(terrain, "StaticBody3D").is_empty(), "there are no colliders without a body")

	var crate := add_crate(Vector3(900, 12, 0))
	await until(crate.is_sleeping, "the crate comes to rest")
	for collider: Node3D in shown(terrain, "StaticBody3D"):
		check(
			collider.position.distance_to(crate.position) < 100, "each collider is near the crate"
		)

	crate.free()
	await settle(terrain)
	check(shown(terrain, "StaticBody3D").is_empty(), "the colliders have gone")


func test_a_held_body_keeps_its_velocity_or_takes_a_new_one() -> void:
	add_terrain()
	var thrown := add_crate(Vector3(0, 300, 0))
	var steered := add_crate(Vector3(9, 300, 0))
	thrown.apply_central_impulse(Vector3(3, 0, 0))
	await until(is_held.bind(steered), "the crates are held")
	steered.linear_velocity = Vector3(0, 0, 5)
	await until(func() -> bool: return not is_held(thrown), "they are let go")
	await frames(3)
	check_near(thrown.linear_velocity.x, 3, 0.1, "the speed from the impulse")
	check_near(steered.linear_velocity.z, 5, 0.1, "the speed that was set")


func test_a_body_that_the_game_freezes_stays_frozen() -> void:
	var terrain := add_terrain()
	var crate := add_crate(Vector3(0, 20, 0))
	await until(is_held.bind(crate), "the crate is held")
	crate.freeze = true
	await settle(terrain)
	check(is_held(crate), "it is frozen")


func test_a_new_param_holds_no_body_that_has_ground() -> void:
	var terrain := add_terrain()
	var crate := add_crate(Vector3(5, 11, 5))
	await until(crate.is_sleeping, "the crate comes to rest")
	await settle(terrain)
	for step in 20:
		terrain.set("seed", step)
		await frames(1)
		check(not is_held(crate), "it is not held")


func test_more_bodies_than_viewers_never_fall_through() -> void:
	var terrain := add_terrain()
	terrain.collision_distance = 2
	var crates: Array[RigidBody3D] = []
	for index in 300:
		crates.append(add_crate(Vector3(index % 20, 0, floori(index / 20.0)) * 3 + Vector3.UP * 11))
	await settle(terrain)
	await frames(120)
	check(terrain.get_error_message() == "", "there is no error")
	check(crates.all(func(crate: Node3D) -> bool: return crate.position.y > 10), "all are on top")


func test_a_moved_and_turned_terrain_carries_bodies_and_rays() -> void:
	var terrain := add_terrain("nodes.height = 'if(x > 20, 15.25, 5.25)'")
	terrain.transform = Transform3D(Basis(Vector3.UP, PI / 2), Vector3(100, 50, 0))
	check_near(height_at(terrain, 100, -40), 65.25, 0.01, "the ground's height")
	var crate := add_crate(Vector3(100, 68, -40))
	await until(crate.is_sleeping, "the crate comes to rest")
	check_near(crate.position.y, 65.75, 0.05, "its height")


func test_the_demo_s_player_stands_walks_and_digs() -> void:
	var demo: Node = load("res://main.tscn").instantiate()
	var terrain: LandformTerrain = demo.get_node("Terrain")
	var player: CharacterBody3D = demo.get_node("Player")
	terrain.view_distance = 64
	add_child(demo)
	await until(player.is_on_floor, "the player lands")

	var start := player.position
	var key := InputEventKey.new()
	key.physical_keycode = KEY_W
	key.pressed = true
	Input.parse_input_event(key.duplicate())
	await until(func() -> bool: return player.position.distance_to(start) > 5, "the player walks")
	key.pressed = false
	Input.parse_input_event(key)
	await frames(30)

	var level := player.position.y
	player.camera.rotation.x = -PI / 2
	player.sculpt(MOUSE_BUTTON_LEFT)
	await until(
		func() -> bool: return player.position.y < level - 2, "the player drops into the pit"
	)
