/* landform: a GPU terrain generator. cbindgen writes this file from the Rust source, so do not edit it.
 *
 * - Every call returns a status, but for the two that return text. After a failure, landform_error_message says why.
 * - A null pointer is an error. An array may be null only if its count is 0.
 * - A call that makes a handle sets it to null if it fails. Free each handle once, with the _free of its type. No
 *   handle depends on another, so they can be freed in any order.
 * - Threads can share a handle in the calls that take it as const. Any other call must have it to itself.
 * - No struct will ever change its layout. Later versions add new functions, with structs of their own.
 * - Text and paths are UTF-8, and end in a zero. Units are metres, +y is up, and north is -z.
 */

#ifndef LANDFORM_H
#define LANDFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call ended. Later versions may add more kinds of failure.
typedef enum {
    // It worked.
    LANDFORM_STATUS_OK = 0,
    // A pointer was null.
    LANDFORM_STATUS_NULL_POINTER = 1,
    // An argument is wrong, or past a limit.
    LANDFORM_STATUS_BAD_ARGUMENT = 2,
    // A graph, or one of its assets, is wrong.
    LANDFORM_STATUS_BAD_GRAPH = 3,
    // A file cannot be read or written, or is damaged.
    LANDFORM_STATUS_FILE_ERROR = 4,
    // Another writer has a world's file locked.
    LANDFORM_STATUS_LOCKED = 5,
    // The GPU is missing, unfit for the job, or lost.
    LANDFORM_STATUS_GPU_ERROR = 6,
    // A scene has stopped after an earlier error.
    LANDFORM_STATUS_STOPPED = 7,
    // landform has a bug. Free the handles that the call was given.
    LANDFORM_STATUS_INTERNAL_ERROR = 8,
} LandformStatus;

// What evaluates a graph.
typedef enum {
    // A hardware GPU if there is one that can run the job, and else the CPU.
    LANDFORM_BACKEND_AUTO = 0,
    // Any GPU, a software one too.
    LANDFORM_BACKEND_GPU = 1,
    // SIMD on all cores.
    LANDFORM_BACKEND_CPU = 2,
    // Slow, plain doubles, which define the terrain.
    LANDFORM_BACKEND_REFERENCE = 3,
} LandformBackend;

// What a brush does within its shape.
typedef enum {
    // Fills it with air.
    LANDFORM_EFFECT_DIG = 0,
    // Fills it with ground of the `material`.
    LANDFORM_EFFECT_BUILD = 1,
    // Sets the `material`.
    LANDFORM_EFFECT_PAINT = 2,
    // Evens out the ground, by a `strength` from 0 to 1.
    LANDFORM_EFFECT_SMOOTH = 3,
    // Makes the ground a plane through the centre, with the `normal` pointing up from it.
    LANDFORM_EFFECT_FLATTEN = 4,
} LandformEffect;

// The shape of a brush, which says which of its fields are read.
typedef enum {
    // `center` and `radius`.
    LANDFORM_SHAPE_SPHERE = 0,
    // `center`, `half_size` and `rotation`.
    LANDFORM_SHAPE_BOX = 1,
    // All that lies within `radius` of the line from `center` to `end`.
    LANDFORM_SHAPE_CAPSULE = 2,
    // `center`, `radius`, `flat_direction` and `smoothness`.
    LANDFORM_SHAPE_HEMISPHERE = 3,
} LandformShape;

// Makes terrain from a graph. It holds the GPU's device, the shaders and any erosion, so keep one for many jobs.
typedef struct LandformGenerator LandformGenerator;

// A checked graph with its assets, params and seed.
typedef struct LandformGraph LandformGraph;

// The meshes to draw and to collide with, and the scattered objects, around some viewers. Its own threads make them.
typedef struct LandformScene LandformScene;

// Terrain that can be dug and built on: a graph, and the edits that have been made to its ground.
typedef struct LandformWorld LandformWorld;

// Settings for a generator or a world. All zeros are the defaults.
typedef struct {
    // A `LandformBackend`.
    uint32_t backend;
    // The number of threads of its own. With 0 it shares the library's, of which there is one for each core.
    uint32_t threads;
    // Whether every GPU and CPU must give the same bits.
    bool exact;
} LandformOptions;

// A map's pixels. The one in column c and row r lies at x = origin_x + c * spacing and z = origin_z + r * spacing.
typedef struct {
    uint32_t width;
    uint32_t height;
    double origin_x;
    double origin_z;
    double spacing;
    // With `max_y`, where a graph without `height` is searched for its top surface. If both are 0, the search goes
    // from -256 to 256, or as far as the graph's extent needs.
    double min_y;
    double max_y;
} LandformGrid;

// A position in metres, or a direction.
typedef struct {
    double x;
    double y;
    double z;
} LandformVector;

// A ray that goes `reach` metres. Its direction may have any length but zero.
typedef struct {
    LandformVector origin;
    LandformVector direction;
    double reach;
} LandformRay;

// Where a ray first meets the ground. For one that misses, all of it is zero.
typedef struct {
    // It lies just inside the ground.
    LandformVector position;
    LandformVector normal;
    // It is 0 if the ray starts in the ground.
    double distance;
    uint8_t material;
    bool is_hit;
} LandformHit;

// The bytes of one of a graph's asset files.
typedef struct {
    // Its path, exactly as the graph writes it.
    const char *path;
    const uint8_t *bytes;
    size_t size;
} LandformFile;

// What a graph has.
typedef struct {
    int64_t seed;
    size_t param_count;
    size_t scatter_layer_count;
    // Warnings about its assets, or an empty string. It lives as long as the graph.
    const char *warnings;
    bool has_water;
} LandformGraphInfo;

// One of a graph's params.
typedef struct {
    // It lives as long as the graph.
    const char *name;
    // 1 for a number, and from 2 to 4 for a vector.
    size_t components;
    // Its current components, and then zeros.
    double value[4];
} LandformParam;

// Settings for a scene. Only `reach` must be set, and the rest may be zeros.
typedef struct {
    // With `max`, the box that holds the terrain. If both are zero, it has no end.
    LandformVector min;
    LandformVector max;
    // The metres between the finest samples. With 0 it is a world's own, or the extent's cell, or 1.
    double voxel;
    // How far terrain is drawn from a viewer, along each axis.
    double reach;
    // The levels of detail, up to 24, each with voxels twice as large as the last. With 0 they suit the reach.
    uint8_t levels;
    // Whether it holds the graph's water, in place of the ground.
    bool is_water;
    // The most meshes that one update adds. With 0 there is no such limit.
    uint32_t meshes_per_update;
} LandformSceneSettings;

// A camera or a body around which terrain is wanted.
typedef struct {
    LandformVector position;
    // How far terrain is drawn for it, up to the scene's reach. With 0, none is.
    double draw_reach;
    // How far colliders are kept around it, up to 512 voxels. With 0, none are.
    double collider_reach;
} LandformViewer;

// A list of the ids of meshes or of patches. A scene never uses an id again for another of the same kind.
typedef struct {
    const uint64_t *ids;
    size_t count;
} LandformIds;

// What one update did. Apply the lists in this order, and all within one frame. They are good until the next update.
typedef struct {
    // The new meshes. Upload them, but do not use them yet.
    LandformIds added;
    // The meshes to start drawing.
    LandformIds shown;
    // The meshes to stop drawing.
    LandformIds hidden;
    // The meshes to start colliding with.
    LandformIds colliders_on;
    // The meshes to stop colliding with.
    LandformIds colliders_off;
    // The meshes that are gone for good.
    LandformIds removed;
    // The new patches of objects.
    LandformIds patches_added;
    // The patches that are gone for good.
    LandformIds patches_removed;
    // The number of chunks that the scene is still waiting for.
    size_t pending;
} LandformChanges;

// One vertex of a mesh.
typedef struct {
    // In the mesh's voxels, from its origin.
    float position[3];
    // It has unit length, and points out of the ground.
    float normal[3];
    // From 0 to 255.
    uint32_t material;
} LandformVertex;

// The colour, the layers and the water at one vertex.
typedef struct {
    // Red, green and blue in sRGB, and 255.
    uint8_t color[4];
    // The weights of the graph's layers, which add up to 255, and then zeros.
    uint8_t layers[8];
    // The metres of water above the vertex. It is 0 or less on dry land.
    float water_depth;
} LandformSurfaceValues;

// The mesh of one chunk. To draw it, scale it by `voxel` and move it to `origin`.
typedef struct {
    LandformVector origin;
    double voxel;
    const LandformVertex *vertices;
    // One for each vertex. It is null if the graph has neither a `[surface]` nor coloured materials.
    const LandformSurfaceValues *surface;
    size_t vertex_count;
    // Three for each triangle, counter-clockwise as seen from the air.
    const void *indices;
    size_t index_count;
    // The bytes in one index: 2 or 4.
    size_t index_size;
} LandformMesh;

// One scattered object. To draw it, scale its model, then rotate it, and then move it to its position.
typedef struct {
    // A graph, a seed and params give the same one on every machine.
    uint64_t id;
    LandformVector position;
    // That of the ground.
    float normal[3];
    // A quaternion, as x, y, z and w.
    float rotation[4];
    float scale;
} LandformObject;

// The objects of one scatter layer on one piece of ground. It suits one instanced draw.
typedef struct {
    const char *layer;
    // A point among the objects. Their offsets from it are small enough for floats.
    LandformVector origin;
    const LandformObject *objects;
    size_t count;
} LandformPatch;

// One edit. It may be up to 1,024 voxels a side, or 256 if it smooths. Leave the fields that it does not use at zero.
typedef struct {
    // A `LandformShape`.
    uint32_t shape;
    // A `LandformEffect`.
    uint32_t effect;
    LandformVector center;
    double radius;
    // The distance from a box's centre to its faces.
    LandformVector half_size;
    // A quaternion as x, y, z and w, or all zeros for a box that is not turned.
    double rotation[4];
    LandformVector end;
    // It points out of a hemisphere's flat face.
    LandformVector flat_direction;
    // The distance over which a hemisphere's rim is rounded.
    double smoothness;
    LandformVector normal;
    double strength;
    uint8_t material;
} LandformBrush;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "0.2.0".
const char *landform_version(void);

// Starts a back end for a copy of a graph.
LandformStatus landform_generator_new(const LandformGraph *graph,
                                      const LandformOptions *options,
                                      LandformGenerator **generator);

// Frees a generator.
LandformStatus landform_generator_free(LandformGenerator *generator);

// Changes to a copy of another graph, and keeps the back end. A new seed or param needs no new shader.
//
// Scenes that exist keep the old graph. A world's snapshot loses its edits.
LandformStatus landform_generator_set_graph(LandformGenerator *generator, const LandformGraph *graph);

// Writes the graph's `height`, or else the top surface of its `density`, row by row from the least z.
//
// `count` must be the grid's width times its height.
LandformStatus landform_generator_heightmap(const LandformGenerator *generator,
                                            const LandformGrid *grid,
                                            float *heights,
                                            size_t count);

// Does what `landform_generator_heightmap` does, for any float node. One that depends on y is read on the surface.
LandformStatus landform_generator_map(const LandformGenerator *generator,
                                      const char *node,
                                      const LandformGrid *grid,
                                      float *values,
                                      size_t count);

// Evaluates a node, such as "density", and writes its components at each point in turn.
//
// `value_count` must be the number of points times the node's number of components.
LandformStatus landform_generator_sample(const LandformGenerator *generator,
                                         const char *node,
                                         const LandformVector *points,
                                         size_t point_count,
                                         double *values,
                                         size_t value_count);

// Writes a hit for each of `count` rays. They miss no wall thicker than a millimetre.
//
// One call for many rays is far faster than a call for each.
LandformStatus landform_generator_raycast(const LandformGenerator *generator,
                                          const LandformRay *rays,
                                          LandformHit *hits,
                                          size_t count);

// Reads a TOML or JSON graph. Its assets' paths are relative to it.
LandformStatus landform_graph_load(const char *path, LandformGraph **graph);

// Reads a graph from text. An asset that is not among `files` is looked for from the current folder.
LandformStatus landform_graph_parse(const char *source,
                                    const LandformFile *files,
                                    size_t file_count,
                                    LandformGraph **graph);

// Frees a graph.
LandformStatus landform_graph_free(LandformGraph *graph);

// Says what a graph has.
LandformStatus landform_graph_info(const LandformGraph *graph, LandformGraphInfo *info);

// Gives the param at an index, in the file's order.
LandformStatus landform_graph_param(const LandformGraph *graph, size_t index, LandformParam *param);

// Gives the name of the scatter layer at an index, in the file's order. It lives as long as the graph.
LandformStatus landform_graph_scatter_layer(const LandformGraph *graph, size_t index, const char **name);

// Gives a material's colour as 0xRRGGBB in sRGB, for meshes that have no surface values.
LandformStatus landform_graph_material_color(const LandformGraph *graph, uint8_t material, uint32_t *color);

// Changes a param: one number, or a vector's components. Generators that exist keep the old value.
LandformStatus landform_graph_set_param(LandformGraph *graph, const char *name, const double *components, size_t count);

// Changes the seed. Generators that exist keep the old one.
LandformStatus landform_graph_set_seed(LandformGraph *graph, int64_t seed);

// Starts an empty scene. On a world's snapshot, it follows that world's later edits too.
LandformStatus landform_scene_new(const LandformGenerator *generator,
                                  const LandformSceneSettings *settings,
                                  LandformScene **scene);

// Frees a scene. It cuts the work of its threads short, and waits for them to end.
LandformStatus landform_scene_free(LandformScene *scene);

// Keeps a scatter layer's objects out to a distance from the viewers, of up to 1,024 spacings. With 0 it drops them.
LandformStatus landform_scene_show_objects(LandformScene *scene, const char *layer, double distance);

// Moves up to 256 viewers, and takes in what is ready. It never waits for a mesh.
//
// Call it once a frame, with the viewers in the same order. Then apply `landform_scene_changes`, even if this failed.
LandformStatus landform_scene_update(LandformScene *scene, const LandformViewer *viewers, size_t count);

// Says what the last update did.
LandformStatus landform_scene_changes(const LandformScene *scene, LandformChanges *changes);

// Gives a mesh that has been added. Its arrays are good until the next update.
LandformStatus landform_scene_mesh(const LandformScene *scene, uint64_t id, LandformMesh *mesh);

// Gives a patch that has been added. What it points to is good until the next update.
LandformStatus landform_scene_patch(const LandformScene *scene, uint64_t id, LandformPatch *patch);

// Says whether all the ground within `reach` metres of a point is in place. Until it is, hold a body there still.
//
// If any viewer asks for colliders, that means they are on. Otherwise it means the ground is drawn at the finest
// level.
LandformStatus landform_scene_is_ready(const LandformScene *scene, LandformVector point, double reach, bool *is_ready);

// Why the last call that failed on this thread did so. It is never null, and is good until the next such failure.
const char *landform_error_message(void);

// Starts a world that has no file. `voxel`, the metres between its samples, is fixed for good.
LandformStatus landform_world_new(const LandformGraph *graph,
                                  double voxel,
                                  const LandformOptions *options,
                                  LandformWorld **world);

// Starts a world in a new file, which holds the graph and its assets too. It never replaces a file.
LandformStatus landform_world_create(const char *path,
                                     const LandformGraph *graph,
                                     double voxel,
                                     const LandformOptions *options,
                                     LandformWorld **world);

// Opens a world file. Its edits go to that file.
LandformStatus landform_world_open(const char *path, const LandformOptions *options, LandformWorld **world);

// Opens a copy of a world file's bytes, such as one from a game's archive. Its edits stay in memory.
LandformStatus landform_world_from_bytes(const uint8_t *bytes,
                                         size_t size,
                                         const LandformOptions *options,
                                         LandformWorld **world);

// Flushes a world, and frees it even if that fails.
LandformStatus landform_world_free(LandformWorld *world);

// Makes a generator of the world as it is now, for maps, samples, rays and scenes. That is cheap, so make a new one
// after each edit. Only scenes follow later edits by themselves.
LandformStatus landform_world_snapshot(const LandformWorld *world, LandformGenerator **generator);

// Makes a copy of the world's graph.
LandformStatus landform_world_graph(const LandformWorld *world, LandformGraph **graph);

// Gives the number of edits so far. Undos and redos count too.
LandformStatus landform_world_revision(const LandformWorld *world, uint64_t *revision);

// Makes an edit. From then until a flush, the world's file is locked for other writers.
LandformStatus landform_world_apply(LandformWorld *world, const LandformBrush *brush);

// Makes the edits from here to `landform_world_end_step` one step for undo, such as all those of one drag.
LandformStatus landform_world_begin_step(LandformWorld *world);

// Ends the step that `landform_world_begin_step` began.
LandformStatus landform_world_end_step(LandformWorld *world);

// Takes back the last edit or step, and says whether there was one.
LandformStatus landform_world_undo(LandformWorld *world, bool *was_undone);

// Brings back what was undone last, and says whether there was anything.
LandformStatus landform_world_redo(LandformWorld *world, bool *was_redone);

// Writes the edits to the world's file, if it has one, and unlocks it. A crash leaves all of them or none.
LandformStatus landform_world_flush(LandformWorld *world);

// Writes a copy of the world. It may replace an older world that is not open, but no other kind of file.
LandformStatus landform_world_save_as(LandformWorld *world, const char *path);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* LANDFORM_H */
