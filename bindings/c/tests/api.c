// Tests the C API through its header. It writes its files into the current folder.
#include "landform.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Compiled programs rely on these sizes, which are those on 64-bit systems.
_Static_assert(sizeof(LandformOptions) == 12, "a released layout");
_Static_assert(sizeof(LandformGrid) == 48, "a released layout");
_Static_assert(sizeof(LandformVector) == 24, "a released layout");
_Static_assert(sizeof(LandformRay) == 56, "a released layout");
_Static_assert(sizeof(LandformHit) == 64, "a released layout");
_Static_assert(sizeof(LandformFile) == 24, "a released layout");
_Static_assert(sizeof(LandformGraphInfo) == 40, "a released layout");
_Static_assert(sizeof(LandformParam) == 48, "a released layout");
_Static_assert(sizeof(LandformSceneSettings) == 72, "a released layout");
_Static_assert(sizeof(LandformViewer) == 40, "a released layout");
_Static_assert(sizeof(LandformIds) == 16, "a released layout");
_Static_assert(sizeof(LandformChanges) == 136, "a released layout");
_Static_assert(sizeof(LandformVertex) == 28, "a released layout");
_Static_assert(sizeof(LandformSurfaceValues) == 16, "a released layout");
_Static_assert(sizeof(LandformMesh) == 80, "a released layout");
_Static_assert(sizeof(LandformObject) == 64, "a released layout");
_Static_assert(sizeof(LandformPatch) == 48, "a released layout");
_Static_assert(sizeof(LandformBrush) == 192, "a released layout");

static int passed;

// The first failure ends the run, since later checks read what earlier calls gave.
static void expect_at(bool holds, int line, const char *text) {
    if (!holds) {
        fprintf(stderr, "line %d: %s\n  the last error: %s\n", line, text, landform_error_message());
        exit(EXIT_FAILURE);
    }
    passed++;
}

#define EXPECT(condition) expect_at(condition, __LINE__, #condition)
#define WORKS(call) EXPECT((call) == LANDFORM_STATUS_OK)
#define FAILS(call, status, words) EXPECT((call) == LANDFORM_STATUS_##status && strstr(landform_error_message(), words))
#define REFUSES_NULL(call) FAILS(call, NULL_POINTER, "is null")

static const LandformOptions ON_CPU = {.backend = LANDFORM_BACKEND_CPU};
static const LandformSceneSettings NEARBY = {.reach = 40};
static const char PLAIN[] = "params = { level = 10.25, tilt = [0, 0] }\n"
                            "nodes = { height = 'level + dot(tilt, p.xz)', place = 'p' }\n"
                            "surface = { color = \"color('#336699')\", water = 12 }\n"
                            "scatter.pines.spacing = 4";

// One of each kind of handle, all for the graph above.
typedef struct {
    LandformGraph *graph;
    LandformWorld *world;
    LandformGenerator *generator;
    LandformScene *scene;
} Fixture;

static double ground_at_origin(const LandformWorld *world) {
    const LandformRay ray = {.origin = {0, 100, 0}, .direction = {0, -1, 0}, .reach = 200};
    LandformGenerator *snapshot;
    LandformHit hit = {0};
    WORKS(landform_world_snapshot(world, &snapshot));
    WORKS(landform_generator_raycast(snapshot, &ray, &hit, 1));
    WORKS(landform_generator_free(snapshot));
    return hit.is_hit ? round(hit.position.y * 100) / 100 : NAN;
}

static void params_reach_maps_and_samples(const Fixture *with) {
    const double tilt[] = {1, 100};
    LandformParam param;
    WORKS(landform_graph_set_param(with->graph, "tilt", tilt, 2));
    WORKS(landform_graph_param(with->graph, 1, &param));
    EXPECT(strcmp(param.name, "tilt") == 0 && param.components == 2 && param.value[1] == 100);
    WORKS(landform_generator_set_graph(with->generator, with->graph));

    const LandformGrid grid = {.width = 3, .height = 2, .origin_x = 1, .spacing = 2};
    const float expected[] = {11.25f, 13.25f, 15.25f, 211.25f, 213.25f, 215.25f};
    float heights[6];
    WORKS(landform_generator_heightmap(with->generator, &grid, heights, 6));
    for (size_t pixel = 0; pixel < 6; pixel++) {
        EXPECT(heights[pixel] == expected[pixel]);
    }

    const LandformVector points[] = {{1, 2, 3}, {4, 5, 6}};
    double values[6];
    WORKS(landform_generator_sample(with->generator, "place", points, 2, values, 6));
    EXPECT(values[0] == 1 && values[5] == 6);
    WORKS(landform_generator_sample(with->generator, "place", NULL, 0, NULL, 0));
}

static void assets_can_come_from_memory(const Fixture *with) {
    const float pixels[] = {7, 7, 7, 7};
    const LandformFile file = {.path = "dem.r32", .bytes = (const uint8_t *)pixels, .size = sizeof pixels};
    const char *source = "assets.dem = { type = 'image', path = 'dem.r32' }\nnodes.height = 'texture(dem)'";
    LandformGraph *graph;
    float height = 0;
    WORKS(landform_graph_parse(source, &file, 1, &graph));
    WORKS(landform_generator_set_graph(with->generator, graph));
    WORKS(landform_graph_free(graph));
    WORKS(landform_generator_map(with->generator, "height", &(LandformGrid){.width = 1, .height = 1, .spacing = 1},
                                 &height, 1));
    EXPECT(height == 7);
}

static void a_world_is_edited_undone_and_saved(const Fixture *with) {
    const LandformBrush pit = {.center = {0, 10, 0}, .radius = 4};
    const LandformBrush tower = {.shape = LANDFORM_SHAPE_BOX, .effect = LANDFORM_EFFECT_BUILD, .half_size = {2, 30, 2}};
    bool was_undone = false;
    WORKS(landform_world_apply(with->world, &pit));
    WORKS(landform_world_apply(with->world, &tower));
    EXPECT(ground_at_origin(with->world) == 30);
    WORKS(landform_world_undo(with->world, &was_undone));
    EXPECT(was_undone && ground_at_origin(with->world) == 6);

    LandformWorld *opened;
    uint64_t revision = 0;
    WORKS(landform_world_save_as(with->world, "saved.world"));
    WORKS(landform_world_open("saved.world", &ON_CPU, &opened));
    WORKS(landform_world_revision(opened, &revision));
    EXPECT(revision == 3 && ground_at_origin(opened) == 6);
    WORKS(landform_world_free(opened));
    FAILS(landform_world_create("saved.world", with->graph, 1, &ON_CPU, &opened), BAD_ARGUMENT, "saved.world");
}

// Updates a scene until it adds a mesh, and checks that the mesh is level at a height.
static LandformMesh first_mesh(LandformScene *scene, double height) {
    const LandformViewer viewer = {.draw_reach = 40};
    LandformChanges changes = {0};
    while (changes.added.count == 0 && landform_scene_update(scene, &viewer, 1) == LANDFORM_STATUS_OK) {
        landform_scene_changes(scene, &changes);
    }
    EXPECT(changes.added.count > 0);
    LandformMesh mesh = {0};
    WORKS(landform_scene_mesh(scene, changes.added.ids[0], &mesh));
    const uint16_t *indices = mesh.indices;
    const LandformVertex *last = &mesh.vertices[indices[mesh.index_count - 1]];
    EXPECT(mesh.index_size == 2 && mesh.origin.y + mesh.voxel * last->position[1] == height && last->normal[1] == 1);
    return mesh;
}

static void scenes_give_ground_water_and_objects(const Fixture *with) {
    const LandformMesh ground = first_mesh(with->scene, 10.25);
    const LandformSurfaceValues *last = &ground.surface[ground.vertex_count - 1];
    EXPECT(last->color[0] == 0x33 && last->color[2] == 0x99 && last->water_depth == 1.75f);

    LandformScene *water;
    WORKS(landform_scene_new(with->generator, &(LandformSceneSettings){.reach = 40, .is_water = true}, &water));
    EXPECT(first_mesh(water, 12).surface == NULL);
    WORKS(landform_scene_free(water));

    const LandformViewer viewer = {.draw_reach = 40};
    LandformChanges changes = {0};
    WORKS(landform_scene_show_objects(with->scene, "pines", 30));
    while (changes.patches_added.count == 0 && landform_scene_update(with->scene, &viewer, 1) == LANDFORM_STATUS_OK) {
        landform_scene_changes(with->scene, &changes);
    }
    EXPECT(changes.patches_added.count > 0);
    LandformPatch patch = {0};
    WORKS(landform_scene_patch(with->scene, changes.patches_added.ids[0], &patch));
    EXPECT(strcmp(patch.layer, "pines") == 0 && fabs(patch.objects[patch.count - 1].position.y - 10.25) < 0.02);
}

static void bad_input_gives_a_status_and_a_message(const Fixture *with) {
    LandformGraph *graph = with->graph;
    FAILS(landform_graph_parse("nodes.height = 'fmb(p)'", NULL, 0, &graph), BAD_GRAPH, "graph:1:17");
    EXPECT(graph == NULL);
    FAILS(landform_graph_load("missing.toml", &graph), FILE_ERROR, "missing.toml");
    FAILS(landform_graph_load("\xff.toml", &graph), BAD_ARGUMENT, "UTF-8");
    FAILS(landform_graph_set_param(with->graph, "levle", &(double){1}, 1), BAD_ARGUMENT, "`level`");
    FAILS(landform_graph_param(with->graph, 2, &(LandformParam){0}), BAD_ARGUMENT, "index 2");

    LandformGenerator *generator;
    float height;
    double value;
    const LandformGrid grid = {.width = 2, .height = 2, .spacing = 1};
    FAILS(landform_generator_new(with->graph, &(LandformOptions){.backend = 9}, &generator), BAD_ARGUMENT, "9");
    FAILS(landform_generator_heightmap(with->generator, &grid, &height, 1), BAD_ARGUMENT, "2 by 2");
    FAILS(landform_generator_heightmap(with->generator, &grid, &height, SIZE_MAX), BAD_ARGUMENT, "cannot have");
    FAILS(landform_generator_sample(with->generator, "place", &(LandformVector){0}, 1, &value, 1), BAD_ARGUMENT, "3");

    LandformWorld *world;
    FAILS(landform_world_from_bytes((const uint8_t *)PLAIN, sizeof PLAIN, &ON_CPU, &world), FILE_ERROR, "not a");
    FAILS(landform_world_apply(with->world, &(LandformBrush){.shape = 9}), BAD_ARGUMENT, "LandformShape");
    FAILS(landform_world_apply(with->world, &(LandformBrush){.effect = 9}), BAD_ARGUMENT, "LandformEffect");
    FAILS(landform_scene_mesh(with->scene, 12345, &(LandformMesh){0}), BAD_ARGUMENT, "12345");
    FAILS(landform_scene_update(with->scene, &(LandformViewer){.position.x = NAN}, 1), BAD_ARGUMENT, "");
}

static void graphs_and_generators_refuse_each_null_pointer(const Fixture *with) {
    LandformGraph *graph;
    const double one = 1;
    REFUSES_NULL(landform_graph_load(NULL, &graph));
    REFUSES_NULL(landform_graph_load("a", NULL));
    REFUSES_NULL(landform_graph_parse(NULL, NULL, 0, &graph));
    REFUSES_NULL(landform_graph_parse("", NULL, 1, &graph));
    REFUSES_NULL(landform_graph_parse("", &(LandformFile){0}, 1, &graph));
    REFUSES_NULL(landform_graph_parse("", &(LandformFile){.path = "a", .size = 1}, 1, &graph));
    REFUSES_NULL(landform_graph_info(NULL, &(LandformGraphInfo){0}));
    REFUSES_NULL(landform_graph_info(with->graph, NULL));
    REFUSES_NULL(landform_graph_param(NULL, 0, &(LandformParam){0}));
    REFUSES_NULL(landform_graph_scatter_layer(NULL, 0, &(const char *){0}));
    REFUSES_NULL(landform_graph_material_color(NULL, 0, &(uint32_t){0}));
    REFUSES_NULL(landform_graph_set_param(NULL, "level", &one, 1));
    REFUSES_NULL(landform_graph_set_param(with->graph, NULL, &one, 1));
    REFUSES_NULL(landform_graph_set_param(with->graph, "level", NULL, 1));
    REFUSES_NULL(landform_graph_set_seed(NULL, 1));
    REFUSES_NULL(landform_graph_free(NULL));

    LandformGenerator *generator;
    const LandformGrid grid = {.width = 1, .height = 1, .spacing = 1};
    REFUSES_NULL(landform_generator_new(NULL, &ON_CPU, &generator));
    REFUSES_NULL(landform_generator_new(with->graph, NULL, &generator));
    REFUSES_NULL(landform_generator_set_graph(NULL, with->graph));
    REFUSES_NULL(landform_generator_set_graph(with->generator, NULL));
    REFUSES_NULL(landform_generator_heightmap(NULL, &grid, &(float){0}, 1));
    REFUSES_NULL(landform_generator_heightmap(with->generator, NULL, &(float){0}, 1));
    REFUSES_NULL(landform_generator_heightmap(with->generator, &grid, NULL, 1));
    REFUSES_NULL(landform_generator_map(with->generator, NULL, &grid, &(float){0}, 1));
    REFUSES_NULL(landform_generator_sample(with->generator, "height", NULL, 1, &(double){0}, 1));
    REFUSES_NULL(landform_generator_sample(with->generator, "height", &(LandformVector){0}, 1, NULL, 1));
    REFUSES_NULL(landform_generator_raycast(with->generator, NULL, &(LandformHit){0}, 1));
    REFUSES_NULL(landform_generator_raycast(with->generator, &(LandformRay){0}, NULL, 1));
    REFUSES_NULL(landform_generator_free(NULL));
}

static void scenes_and_worlds_refuse_each_null_pointer(const Fixture *with) {
    LandformScene *scene;
    REFUSES_NULL(landform_scene_new(NULL, &NEARBY, &scene));
    REFUSES_NULL(landform_scene_new(with->generator, NULL, &scene));
    REFUSES_NULL(landform_scene_show_objects(with->scene, NULL, 1));
    REFUSES_NULL(landform_scene_update(NULL, NULL, 0));
    REFUSES_NULL(landform_scene_update(with->scene, NULL, 1));
    REFUSES_NULL(landform_scene_changes(NULL, &(LandformChanges){0}));
    REFUSES_NULL(landform_scene_mesh(NULL, 0, &(LandformMesh){0}));
    REFUSES_NULL(landform_scene_patch(NULL, 0, &(LandformPatch){0}));
    REFUSES_NULL(landform_scene_is_ready(NULL, (LandformVector){0}, 1, &(bool){0}));
    REFUSES_NULL(landform_scene_free(NULL));

    LandformWorld *world;
    REFUSES_NULL(landform_world_new(NULL, 1, &ON_CPU, &world));
    REFUSES_NULL(landform_world_create(NULL, with->graph, 1, &ON_CPU, &world));
    REFUSES_NULL(landform_world_open(NULL, &ON_CPU, &world));
    REFUSES_NULL(landform_world_from_bytes(NULL, 1, &ON_CPU, &world));
    REFUSES_NULL(landform_world_snapshot(NULL, &(LandformGenerator *){0}));
    REFUSES_NULL(landform_world_graph(NULL, &(LandformGraph *){0}));
    REFUSES_NULL(landform_world_revision(NULL, &(uint64_t){0}));
    REFUSES_NULL(landform_world_apply(with->world, NULL));
    REFUSES_NULL(landform_world_begin_step(NULL));
    REFUSES_NULL(landform_world_end_step(NULL));
    REFUSES_NULL(landform_world_undo(with->world, NULL));
    REFUSES_NULL(landform_world_redo(NULL, &(bool){0}));
    REFUSES_NULL(landform_world_flush(NULL));
    REFUSES_NULL(landform_world_save_as(with->world, NULL));
    REFUSES_NULL(landform_world_free(NULL));
}

static void run(void (*test)(const Fixture *)) {
    Fixture fixture;
    WORKS(landform_graph_parse(PLAIN, NULL, 0, &fixture.graph));
    WORKS(landform_world_new(fixture.graph, 1, &ON_CPU, &fixture.world));
    WORKS(landform_world_snapshot(fixture.world, &fixture.generator));
    WORKS(landform_scene_new(fixture.generator, &NEARBY, &fixture.scene));
    test(&fixture);

    // Each goes before those that were made from it, and the scene may be in mid-stream.
    WORKS(landform_graph_free(fixture.graph));
    WORKS(landform_world_free(fixture.world));
    WORKS(landform_generator_free(fixture.generator));
    WORKS(landform_scene_free(fixture.scene));
}

int main(void) {
    run(params_reach_maps_and_samples);
    run(assets_can_come_from_memory);
    run(a_world_is_edited_undone_and_saved);
    run(scenes_give_ground_water_and_objects);
    run(bad_input_gives_a_status_and_a_message);
    run(graphs_and_generators_refuse_each_null_pointer);
    run(scenes_and_worlds_refuse_each_null_pointer);
    printf("%d passed\n", passed);
    return EXIT_SUCCESS;
}
