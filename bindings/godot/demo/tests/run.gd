extends SceneTree
## Runs each method of the test files whose name starts with `test_`, in a node of its own.
##     godot --headless --path demo --fixed-fps 60 --script tests/run.gd -- [PART_OF_A_NAME]

const FILES: Array[String] = ["physics", "properties", "scripting", "lifetime"]


func _initialize() -> void:
	await process_frame
	var filter := "".join(OS.get_cmdline_user_args())
	var passed := 0
	var failed := 0
	for file in FILES:
		var script: GDScript = load("res://tests/%s.gd" % file)
		for method in script.get_script_method_list():
			if method.name.begins_with("test_") and (filter == "" or filter in method.name):
				var has_passed := await _run(script, method.name)
				print("%s ... %s" % [method.name, "ok" if has_passed else "FAILED"])
				passed += int(has_passed)
				failed += int(not has_passed)
	print("%d passed, %d failed" % [passed, failed])
	quit(1 if failed > 0 or passed == 0 else 0)


func _run(script: GDScript, method: String) -> bool:
	var case: Node3D = script.new()
	root.add_child(case)
	await case.call(method)
	var has_passed: bool = case.checks > 0 and case.failures == 0
	case.queue_free()
	await process_frame
	return has_passed
