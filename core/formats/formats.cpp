#include "core/formats/formats.h"

#include <array>

#include "core/formats/foreign.h"
#include "core/formats/gguf/gguf.h"
#include "core/formats/hdf5/hdf5.h"
#include "core/formats/live/live.h"
#include "core/formats/npy/npy.h"
#include "core/formats/npz/npz.h"
#include "core/formats/onnx/onnx.h"
#include "core/formats/raw/raw.h"
#include "core/formats/safetensors/safetensors.h"
#include "core/formats/sharded/sharded.h"
#include "core/formats/text.h"
#include "core/formats/text_table/text_table.h"
#include "core/formats/torch/torch.h"
#include "core/formats/vertex/vertex.h"
#include "core/formats/zarr/zarr.h"

namespace loupe {
namespace {

/// A file that is still named as a download opens if it is whole. If not, that name is the better reason.
void check_download_is_whole(const Format& format, const Input& input) {
    const auto unfinished = input.file() && input.is_local() ? name_unfinished_download(*input.file()) : std::nullopt;
    try {
        if (unfinished) format.open(Input::of(input.file(), input.options()));
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::BadFile) throw;
        throw Error(ErrorKind::BadFile,
                    input.name() + ": " + without_subject(error.what(), input.name()) + "; " + unfinished.value());
    }
}

}  // namespace

std::span<const Format> formats() {
    // The first that recognises a file opens it, so those with a signature come before those without.
    // clang-format off
    static const std::array all{
        raw_format(),
        npy_format(),
        gguf_format(),
        torch_format(),
        zarr_format(),
        npz_format(),
        hdf5_format(),
        safetensors_format(),
        sharded_format(),
        vertex_format(),
        onnx_format(),
        text_table_format(),
    };
    // clang-format on
    return all;
}

const Format& format_of(const Input& input) {
    if (input.live()) return live_format();
    for (const Format& format : formats()) {
        if ((!input.file() && !format.opens_folders) || !format.recognises(input)) continue;
        check_download_is_whole(format, input);
        return format;
    }
    if (!input.file()) {
        throw Error(ErrorKind::BadFile, input.name() + ": this folder is neither a Zarr store nor a model" +
                                            (input.remote() ? "; check the address, or name a file in it" : ""));
    }
    std::string known;
    for (const Format& format : formats().subspan(1)) known += (known.empty() ? "" : ", ") + std::string(format.name);
    throw Error(ErrorKind::BadFile, input.name() + ": " + describe_foreign_file(*input.file(), known));
}

}  // namespace loupe
