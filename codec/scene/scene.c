#include "codec/scene/scene.h"

static void finish_scene(void *object)
{
    struct pwr_scene *scene = object;
    pwr_release(scene->contents);
    for (struct pwr_layer *layer = scene->layers; layer < scene->layers + scene->layer_count;
         layer++) {
        for (size_t i = 0; i < layer->record_count; i++)
            pwr_release(layer->records[i]);
        g_free(layer->records);
        pwr_release(layer->labels);
    }
}

struct pwr_scene *pwr_scene_create(size_t layer_count)
{
    struct pwr_scene *scene =
        pwr_object_create(sizeof *scene + layer_count * sizeof *scene->layers, finish_scene);
    scene->layer_count = layer_count;
    return scene;
}
