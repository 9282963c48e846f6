// A tour of the C API: a heightmap, a ray, and a scene that follows a dig. It takes the path of a graph.
#define _POSIX_C_SOURCE 199309L

#include "landform.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SIDE = 257, PIXELS = SIDE * SIDE };

static void check(LandformStatus status) {
    if (status != LANDFORM_STATUS_OK) {
        fprintf(stderr, "%s\n", landform_error_message());
        exit(EXIT_FAILURE);
    }
}

static void print_params(const LandformGraph *graph) {
    LandformGraphInfo info;
    check(landform_graph_info(graph, &info));
    for (size_t index = 0; index < info.param_count; index++) {
        LandformParam param;
        check(landform_graph_param(graph, index, &param));
        printf("%s = %g\n", param.name, param.value[0]);
    }
}

static void print_highest_point(const LandformGenerator *terrain) {
    static float heights[PIXELS];
    const LandformGrid grid = {.width = SIDE, .height = SIDE, .spacing = 4};
    check(landform_generator_heightmap(terrain, &grid, heights, PIXELS));

    float highest = heights[0];
    for (size_t pixel = 0; pixel < PIXELS; pixel++) {
        highest = heights[pixel] > highest ? heights[pixel] : highest;
    }
    printf("The highest point is at %.2f m.\n", highest);
}

// Runs frames until the scene has all that the viewer needs, and gives the number of triangles that it added.
static size_t run_frames(LandformScene *scene, const LandformViewer *viewer) {
    size_t triangles = 0;
    LandformChanges changes;
    do {
        check(landform_scene_update(scene, viewer, 1));
        check(landform_scene_changes(scene, &changes));
        for (size_t index = 0; index < changes.added.count; index++) {
            LandformMesh mesh;
            check(landform_scene_mesh(scene, changes.added.ids[index], &mesh));
            triangles += mesh.index_count / 3;
        }
        // An engine would upload those meshes, apply the other lists, and draw.
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    } while (changes.pending > 0);
    return triangles;
}

int main(int argument_count, char **arguments) {
    if (argument_count != 2) {
        fprintf(stderr, "usage: tour GRAPH\n");
        return EXIT_FAILURE;
    }
    LandformGraph *graph;
    check(landform_graph_load(arguments[1], &graph));
    print_params(graph);

    const LandformOptions options = {.backend = LANDFORM_BACKEND_CPU};
    LandformWorld *world;
    LandformGenerator *terrain;
    check(landform_world_new(graph, 1.0, &options, &world));
    check(landform_world_snapshot(world, &terrain));
    print_highest_point(terrain);

    const LandformRay ray = {.origin = {0, 1000, 0}, .direction = {0, -1, 0}, .reach = 2000};
    LandformHit hit;
    check(landform_generator_raycast(terrain, &ray, &hit, 1));
    printf("The ground at the origin is at %.2f m.\n", hit.position.y);

    const LandformSceneSettings settings = {.reach = 512};
    const LandformViewer player = {.position = hit.position, .draw_reach = 512, .collider_reach = 16};
    LandformScene *scene;
    check(landform_scene_new(terrain, &settings, &scene));
    printf("The view has %zu triangles.\n", run_frames(scene, &player));

    const LandformBrush pit = {.effect = LANDFORM_EFFECT_DIG, .center = hit.position, .radius = 5};
    check(landform_world_apply(world, &pit));
    printf("A dig made %zu again.\n", run_frames(scene, &player));

    check(landform_scene_free(scene));
    check(landform_generator_free(terrain));
    check(landform_world_free(world));
    check(landform_graph_free(graph));
    return EXIT_SUCCESS;
}
