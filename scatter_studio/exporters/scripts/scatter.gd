@tool
extends Node3D
## Gives each MultiMesh of a Scatter Studio export its mesh. Exporting again replaces this file.

## The exported models, by prop id.
@export var models: Dictionary = {}

## Your own Mesh or PackedScene for any prop id. Set it where you instance this scene, so that it
## outlives the next export. Of a scene, the first mesh is used, without its node's transform.
@export var replacements: Dictionary = {}:
	set(value):
		replacements = value
		if is_inside_tree():
			_assign_meshes()


func _ready() -> void:
	_assign_meshes()


func _notification(what: int) -> void:
	# Saving the scene with the meshes in place would copy them into it.
	if what == NOTIFICATION_EDITOR_PRE_SAVE:
		for cell in _cells():
			cell.multimesh.mesh = null
	elif what == NOTIFICATION_EDITOR_POST_SAVE:
		_assign_meshes()


func _cells() -> Array:
	var nodes := find_children("*", "MultiMeshInstance3D", true, false)
	return nodes.filter(func(node): return node.has_meta("prop") and node.multimesh != null)


func _assign_meshes() -> void:
	var meshes := {}
	for cell in _cells():
		var id: String = cell.get_meta("prop")
		if not meshes.has(id):
			meshes[id] = _mesh_for(id)
		cell.multimesh.mesh = meshes[id]


func _mesh_for(id: String) -> Mesh:
	if replacements.get(id) != null:
		return _first_mesh(replacements[id])
	var mesh := _first_mesh(models.get(id))
	if mesh == null:
		push_warning("Scatter Studio: there is no mesh for the prop " + id)
		return null
	# An instance's tint shows only through the vertex colour.
	for surface in mesh.get_surface_count():
		var material := mesh.surface_get_material(surface) as BaseMaterial3D
		if material != null:
			material.vertex_color_use_as_albedo = true
			material.vertex_color_is_srgb = false
	return mesh


func _first_mesh(source: Variant) -> Mesh:
	if not source is PackedScene:
		return source as Mesh
	var root: Node = source.instantiate()
	var found := root.find_children("*", "MeshInstance3D", true, false)
	var mesh: Mesh = null
	if root is MeshInstance3D:
		mesh = (root as MeshInstance3D).mesh
	elif not found.is_empty():
		mesh = (found[0] as MeshInstance3D).mesh
	root.free()
	return mesh
