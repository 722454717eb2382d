#include "core/formats/hdf5/filters.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/formats/hdf5/codecs/framed.h"
#include "core/io/codecs/checksums.h"
#include "core/io/codecs/framing.h"
#include "core/io/codecs/shuffle.h"
#include "core/tensor/backend.h"

namespace loupe::hdf5 {
namespace {

using codecs::Compression;

enum ThirdPartyId : int {
    Bzip2Id = 307,
    LzfId = 32000,
    BloscId = 32001,
    Lz4Id = 32004,
    BitshuffleId = 32008,
    ZstdId = 32015
};
constexpr std::array<int, 6> own_third_parties{Bzip2Id, LzfId, BloscId, Lz4Id, BitshuffleId, ZstdId};

constexpr std::size_t checksum_bytes = 4;

[[noreturn]] void throw_damaged(const std::string& cause) {
    throw Error(ErrorKind::BadFile, cause);
}

std::vector<const Filter*> applied(std::span<const Filter> filters, std::uint32_t skipped) {
    std::vector<const Filter*> result;
    for (const Filter& filter : filters) {
        if ((skipped & 1U) == 0) result.push_back(&filter);
        skipped >>= 1U;
    }
    return result;
}

codecs::InBytes without_checksum(codecs::InBytes bytes) {
    if (bytes.size() < checksum_bytes) throw_damaged("it is too short to have a checksum");
    const auto data = bytes.first(bytes.size() - checksum_bytes);
    const auto stored = load_number<std::uint32_t>(&bytes[data.size()]);
    const std::uint32_t sum = codecs::fletcher32(data);
    // Before 1.6.3, HDF5 swapped the bytes of each half.
    const std::uint32_t old_sum = (sum & 0x00ff00ffU) << 8U | (sum >> 8U & 0x00ff00ffU);
    if (stored != sum && stored != old_sum) throw_damaged("its checksum is wrong");
    return data;
}

bool is_own_third_party(const Filter& filter) {
    return std::ranges::count(own_third_parties, filter.id) > 0;
}

bool is_own_filter(const Filter& filter) {
    switch (filter.id) {
        case Filter::Deflate:
        case Filter::Shuffle: return filter.parameters.size() == 1;
        case Filter::Fletcher32: return true;
        case Filter::Szip: return szip_takes(filter.parameters);
        case BitshuffleId: return bitshuffle_takes(filter.parameters);
        default: return is_own_third_party(filter);
    }
}

void require_own(const Filter& filter) {
    if (is_own_filter(filter)) return;
    throw Error(ErrorKind::NotImplemented, "the settings of its " + filter_name(filter) + " are not understood");
}

bool compresses(const Filter* filter) {
    if (filter->id == BitshuffleId) return bitshuffle_compresses(filter->parameters);
    return filter->id != Filter::Shuffle && filter->id != Filter::Fletcher32;
}

/// For any own filter but the checksum.
codecs::Decoder filter_decoder(const Filter& filter) {
    return [&filter](codecs::InBytes from, codecs::OutBytes to) -> std::optional<std::size_t> {
        switch (filter.id) {
            case Filter::Deflate: return codecs::try_decompress(Compression::Zlib, from, to);
            case Filter::Szip: return decode_szip(filter.parameters, from, to);
            case Bzip2Id: return codecs::try_decompress(Compression::Bzip2, from, to);
            case LzfId: return codecs::try_decompress(Compression::Lzf, from, to);
            case BloscId: return codecs::try_decompress(Compression::Blosc, from, to);
            case Lz4Id: return decode_lz4(from, to);
            case BitshuffleId: return decode_bitshuffle(filter.parameters, from, to);
            case ZstdId: return codecs::try_decompress(Compression::Zstd, from, to);
            default:
                if (from.size() > to.size()) return std::nullopt;
                codecs::unshuffle(filter.parameters[0], from, to.first(from.size()));
                return from.size();
        }
    };
}

std::optional<int> parameter_of(const Filter& filter, std::size_t index) {
    if (index >= filter.parameters.size()) return std::nullopt;
    return static_cast<int>(filter.parameters[index]);
}

codecs::BloscOptions blosc_options_of(const Filter& filter) {
    constexpr std::array compressors{"blosclz", "lz4", "lz4hc", "snappy", "zlib", "zstd"};
    const auto up_to = [&](std::size_t index, int usual, int most) {
        return std::clamp(parameter_of(filter, index).value_or(usual), 0, most);
    };
    return {.compressor = compressors[up_to(6, 0, 5)],
            .level = up_to(4, 5, 9),
            .shuffle = static_cast<codecs::BloscOptions::Shuffle>(up_to(5, 1, 2)),
            .item_bytes = static_cast<std::size_t>(up_to(2, 1, INT32_MAX))};
}

}  // namespace

std::string filter_name(const Filter& filter) {
    const auto third_party = [&](std::string_view name) { return fmt::format("{} (filter {})", name, filter.id); };
    switch (filter.id) {
        case Filter::Deflate: return "gzip";
        case Filter::Shuffle: return "shuffle";
        case Filter::Fletcher32: return "fletcher32";
        case Filter::Szip: return "szip";
        case Filter::Nbit: return "nbit";
        case Filter::ScaleOffset: return "scale-offset";
        case 305: return third_party("LZO");
        case Bzip2Id: return third_party("bzip2");
        case LzfId: return third_party("LZF");
        case BloscId: return third_party("Blosc");
        case Lz4Id: return third_party("LZ4");
        case BitshuffleId: return third_party("bitshuffle");
        case 32013: return third_party("ZFP");
        case ZstdId: return third_party("Zstd");
        case 32026: return third_party("Blosc2");
        default: return filter.name.empty() ? fmt::format("filter {}", filter.id) : third_party(filter.name);
    }
}

bool may_be_lossy(const Filter& filter) {
    // Scale-offset keeps integers (its kind 2) whole only if it may choose the number of bits itself.
    const std::vector<unsigned>& parameters = filter.parameters;
    if (filter.id == Filter::ScaleOffset) return parameters.size() < 2 || parameters[0] != 2 || parameters[1] != 0;
    return filter.id > Filter::ScaleOffset && !is_own_third_party(filter);
}

bool are_own_filters(std::span<const Filter> filters) {
    return std::ranges::all_of(filters, is_own_filter);
}

void decode_chunk(std::span<const Filter> filters, std::uint32_t skipped, std::span<const std::byte> encoded,
                  std::span<std::byte> values) {
    std::vector<const Filter*> pending = applied(filters, skipped);
    std::shared_ptr<std::byte> scratch;
    codecs::Buffer recompressed;
    codecs::InBytes current = encoded;
    while (!pending.empty()) {
        const Filter& filter = *pending.back();
        pending.pop_back();
        if (filter.id == Filter::Fletcher32) {
            current = without_checksum(current);
        } else if (std::ranges::any_of(pending, compresses)) {
            // After one compression the length is unknown, but none makes a chunk much longer.
            recompressed = decode_filter(filter, current, 4 * values.size() + (64 << 10));
            current = recompressed;
        } else {
            const auto checksums = std::ranges::count(pending, Filter::Fletcher32, &Filter::id);
            const std::size_t size = values.size() + static_cast<std::size_t>(checksums) * checksum_bytes;
            auto buffer = pending.empty() ? nullptr : cpu_backend().allocate(static_cast<std::int64_t>(size));
            const codecs::OutBytes next(pending.empty() ? values.data() : buffer.get(), size);
            codecs::decode_exactly(filter_decoder(filter), current, next);
            scratch = std::move(buffer);
            current = next;
        }
    }
    if (current.size() != values.size()) {
        throw_damaged(fmt::format("it holds {} bytes, not {}", current.size(), values.size()));
    }
    if (current.data() != values.data()) std::ranges::copy(current, values.begin());
}

std::vector<std::byte> encode_chunk(std::span<const Filter> filters, std::uint32_t skipped,
                                    std::vector<std::byte> values) {
    for (const Filter* filter : applied(filters, skipped)) values = encode_filter(*filter, values);
    return values;
}

std::span<const int> own_third_party_filters() {
    return own_third_parties;
}

std::vector<std::byte> decode_filter(const Filter& filter, std::span<const std::byte> encoded, std::size_t most_bytes) {
    require_own(filter);
    if (filter.id != Filter::Fletcher32) return codecs::decode_up_to(filter_decoder(filter), encoded, most_bytes);
    const codecs::InBytes data = without_checksum(encoded);
    return {data.begin(), data.end()};
}

std::vector<std::byte> encode_filter(const Filter& filter, std::span<const std::byte> values) {
    require_own(filter);
    switch (filter.id) {
        case Filter::Deflate: return codecs::compress(Compression::Zlib, values, parameter_of(filter, 0));
        case Filter::Szip: return encode_szip(filter.parameters, values);
        case Bzip2Id: return codecs::compress(Compression::Bzip2, values, parameter_of(filter, 0));
        case LzfId: return codecs::compress(Compression::Lzf, values);
        case BloscId: return codecs::compress_blosc(values, blosc_options_of(filter));
        case Lz4Id: return encode_lz4(filter.parameters, values);
        case BitshuffleId: return encode_bitshuffle(filter.parameters, values);
        case ZstdId: return codecs::compress(Compression::Zstd, values, parameter_of(filter, 0));
        default: break;
    }
    codecs::Buffer result(values.begin(), values.end());
    if (filter.id == Filter::Shuffle) {
        codecs::shuffle(filter.parameters[0], values, result);
    } else {
        codecs::put_number(result, codecs::fletcher32(values), std::endian::little);
    }
    return result;
}

}  // namespace loupe::hdf5
