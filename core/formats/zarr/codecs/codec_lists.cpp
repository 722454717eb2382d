#include <numeric>
#include <utility>

#include "core/formats/text.h"
#include "core/formats/zarr/codecs/codecs.h"
#include "core/formats/zarr/codecs/sharding.h"

namespace loupe::zarr {
namespace {

[[noreturn]] void refuse_codec(const std::string& name) {
    if (name == "pickle" || name == "numcodecs.pickle") {
        throw Error(ErrorKind::NotImplemented, "its values are pickled, and a pickle is never run");
    }
    throw Error(ErrorKind::NotImplemented,
                "it needs the codec '" + abbreviated(name, 80) + "', which cannot be decoded");
}

void add_swap(CodecChain& chain, const Swap& swap) {
    if (swap) chain.add([&](ChunkForm& /*form*/) { return Codec{.name = "big-endian", .swap = swap}; });
}

bool is_length_prefix(std::string_view name) {
    return name == "vlen-utf8" || name == "vlen-bytes";
}

/// The codec of version 3 that turns the array into bytes. Returns false for any other.
bool try_add_serializer(CodecChain& chain, const std::string& name, const Json& settings) {
    if (name == "sharding_indexed") {
        chain.add([&](ChunkForm& form) { return whole_shard_codec(settings, form); });
    } else if (is_length_prefix(name)) {
        chain.add([&](ChunkForm& form) { return length_prefix_codec(name, form); });
    } else if (name == "bytes" || name == "endian") {
        const DType dtype = chain.encoded_form().dtype();
        if (dtype.has_handles()) throw Error(ErrorKind::BadFile, "the codec 'bytes' cannot hold " + dtype.name());
        const std::string order = settings["endian"].text_or("little");
        if (order != "little" && order != "big") settings["endian"].refuse("a byte order");
        add_swap(chain, byte_swap_of(dtype, order == "big" ? std::endian::big : std::endian::little));
    } else {
        return false;
    }
    return true;
}

}  // namespace

const std::string& extension_name(const Json& extension) {
    return (extension.kind == Json::Kind::Text ? extension : extension.at("name")).as_text();
}

CodecChain chain_of_version_2(const Json& metadata, ChunkForm form, const Swap& swap) {
    CodecChain chain(std::move(form));
    const std::string order = metadata["order"].text_or("C");
    if (order != "C" && order != "F") metadata["order"].refuse("the order \"C\" or \"F\"");
    if (Dims axes(chain.decoded_form().shape.dims().size()); order == "F" && axes.size() > 1) {
        std::iota(axes.rbegin(), axes.rend(), 0);
        chain.add([&](ChunkForm& next) { return transpose_codec(axes, next); });
    }
    add_swap(chain, swap);

    bool has_handles = chain.decoded_form().dtype().has_handles();
    const auto add = [&](const Json& settings) {
        const std::string& name = settings.at("id").as_text();
        chain.add([&](ChunkForm& next) {
            // No other filter may see handles, or make them.
            if (std::exchange(has_handles, false)) {
                if (!is_length_prefix(name)) refuse_codec(name);
                return length_prefix_codec(name, next);
            }
            std::optional<Codec> codec = byte_codec(name, settings, next);
            if (!codec) codec = number_filter(name, settings, 2, next);
            if (!codec) refuse_codec(name);
            return *std::move(codec);
        });
    };
    if (!metadata["filters"].is_null()) {
        for (const Json& filter : metadata["filters"].as_list()) add(filter);
    }
    if (!metadata["compressor"].is_null()) add(metadata["compressor"]);
    if (has_handles) throw Error(ErrorKind::BadFile, "it holds objects, but names no codec for them");
    return chain;
}

CodecChain chain_of_version_3(const Json& list, ChunkForm form) {
    constexpr std::string_view prefix = "numcodecs.";
    CodecChain chain(std::move(form));
    bool is_bytes = false;
    for (const Json& item : list.as_list()) {
        const std::string& name = extension_name(item);
        const Json& settings = item["configuration"];
        if (!is_bytes && try_add_serializer(chain, name, settings)) {
            is_bytes = true;
            continue;
        }
        const std::string bare = name.substr(name.starts_with(prefix) ? prefix.size() : 0);
        chain.add([&](ChunkForm& next) {
            std::optional<Codec> codec;
            if (is_bytes) {
                codec = byte_codec(bare, settings, next);
            } else if (name == "transpose") {
                codec = transpose_codec(settings.at("order").as_integers(), next);
            } else if (bare != name && !next.dtype().has_handles()) {
                codec = number_filter(bare, settings, 3, next);
            }
            if (!codec) refuse_codec(name);
            return *std::move(codec);
        });
    }
    if (!is_bytes) throw Error(ErrorKind::BadFile, "none of its codecs turns the array into bytes");
    return chain;
}

}  // namespace loupe::zarr
