#include "core/formats/sharded/sharded.h"

#include "core/formats/python_loader.h"
#include "core/formats/sharded/model_folder.h"
#include "core/formats/sharded/model_parts.h"
#include "core/io/io_error.h"
#include "core/source/chunk_cache.h"

namespace loupe {
namespace sharded {
namespace {

bool is_model(const Input& input) {
    if (!input.file()) return !find_weights(input).empty();
    if (!ShardIndex::may_be(*input.file())) return false;
    // The name decides only whose error a damaged index gets.
    if (path_text(input.path().filename()).find(".index.") != std::string::npos) return true;
    try {
        ShardIndex::read(*input.file());
        return true;
    } catch (const Error&) {
        return false;
    }
}

std::unique_ptr<Model> model_of(InputPtr input) {
    return input->file() ? std::make_unique<ShardSet>(std::move(input)) : open_model_folder(input);
}

std::unique_ptr<Container> open_model(InputPtr input) {
    return model_of(std::move(input));
}

PythonLoader model_in_python(const PythonRequest& request) {
    const auto model = model_of(Input::open(path_from_text(request.path), {std::make_shared<ChunkCache>(0)}));
    const Model::Place place = model->place_of(request.name);
    PythonRequest own = request;
    own.path = path_text(place.shard.input->path());
    own.name = place.name;
    return place.shard.format->python_loader(own);
}

}  // namespace
}  // namespace sharded

Format sharded_format() {
    return {.name = "sharded model",
            .extensions = "json",
            .recognises = sharded::is_model,
            .open = sharded::open_model,
            .python_loader = sharded::model_in_python,
            .opens_folders = true};
}

}  // namespace loupe
