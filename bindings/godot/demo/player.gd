extends CharacterBody3D
## A first-person player who walks on a LandformTerrain, and digs and builds in it.

const SPEED := 7.0
const JUMP_SPEED := 6.0
const RADIANS_PER_PIXEL := 0.003
const REACH := 60.0
const BRUSH_RADIUS := 3.0
const ROCK := 0
const SAVE_FILE := "user://demo.world"

@export var terrain: LandformTerrain

@onready var camera: Camera3D = $Camera


func _ready() -> void:
	stand_on_ground()


func _physics_process(delta: float) -> void:
	# At the start, and after loading, the colliders take a few frames to come.
	if not terrain.is_ground_ready(global_position):
		return

	var walk := basis * Vector3(_axis(KEY_A, KEY_D), 0, _axis(KEY_W, KEY_S)).normalized() * SPEED
	velocity.x = walk.x
	velocity.z = walk.z
	if not is_on_floor():
		velocity += get_gravity() * delta
	elif Input.is_physical_key_pressed(KEY_SPACE):
		velocity.y = JUMP_SPEED
	move_and_slide()


func _unhandled_input(event: InputEvent) -> void:
	var has_mouse := Input.mouse_mode == Input.MOUSE_MODE_CAPTURED
	if event is InputEventMouseMotion and has_mouse:
		rotate_y(-event.relative.x * RADIANS_PER_PIXEL)
		var pitch: float = camera.rotation.x - event.relative.y * RADIANS_PER_PIXEL
		camera.rotation.x = clampf(pitch, -PI / 2, PI / 2)
	elif event is InputEventMouseButton and event.pressed:
		if has_mouse:
			sculpt(event.button_index)
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event is InputEventKey and event.pressed and not event.echo:
		_run_command(event.keycode)


## Moves to the top of the ground, straight above or below.
func stand_on_ground() -> void:
	var far_up := Vector3.UP * 1000
	var hit := terrain.raycast(global_position + far_up, global_position - far_up)
	if hit:
		global_position = hit.position + Vector3.UP
		velocity = Vector3.ZERO


## Digs or builds where the camera points.
func sculpt(button: MouseButton) -> void:
	var eye := camera.global_position
	var hit := terrain.raycast(eye, eye - camera.global_basis.z * REACH)
	if not hit:
		return
	var would_bury_player := global_position.distance_to(hit.position) < BRUSH_RADIUS + 2
	if button == MOUSE_BUTTON_LEFT:
		terrain.dig(hit.position, BRUSH_RADIUS)
	elif button == MOUSE_BUTTON_RIGHT and not would_bury_player:
		terrain.build(hit.position, BRUSH_RADIUS, ROCK)


func _run_command(key: Key) -> void:
	match key:
		KEY_ESCAPE:
			Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
		KEY_Z:
			terrain.undo()
			_climb_out_if_buried()
		KEY_F5:
			terrain.save(SAVE_FILE)
		KEY_F9 when FileAccess.file_exists(SAVE_FILE):
			terrain.file = SAVE_FILE
			_climb_out_if_buried()


func _climb_out_if_buried() -> void:
	if terrain.raycast(camera.global_position, camera.global_position):
		stand_on_ground()


func _axis(negative: Key, positive: Key) -> float:
	return (
		float(Input.is_physical_key_pressed(positive))
		- float(Input.is_physical_key_pressed(negative))
	)
