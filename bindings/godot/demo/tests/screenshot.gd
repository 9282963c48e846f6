extends SceneTree
## Renders the demo's picture for the manual, after a dig. It needs a display.
##     godot --path demo --script tests/screenshot.gd -- FILE.png


func _initialize() -> void:
	var demo: Node = load("res://main.tscn").instantiate()
	var terrain: LandformTerrain = demo.get_node("Terrain")
	var player: CharacterBody3D = demo.get_node("Player")
	# A software renderer would take a second for each frame on the way.
	RenderingServer.render_loop_enabled = false
	root.add_child(demo)
	await process_frame

	player.camera.rotation.x = -0.36
	player.sculpt(MOUSE_BUTTON_LEFT)
	player.camera.rotation.x = -0.14
	await terrain.settled
	RenderingServer.render_loop_enabled = true
	await RenderingServer.frame_post_draw
	quit(root.get_texture().get_image().save_png(OS.get_cmdline_user_args()[0]))
