#pragma once

#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "core/formats/hdf5/facts.h"
#include "core/formats/hdf5/superblock.h"
#include "core/tensor/region.h"

/// What a program and its helper say to each other. The program sends a Call. Until the helper has sent Done or Failed,
/// it may send the other signals, each of which but Working is answered with Done or Failed.
namespace loupe::hdf5 {

/// The helper's first message. Raise the version with every change to this file or to facts.h.
constexpr std::string_view helper_greeting = "tensorloupe-hdf5, protocol 3";

/// What the library may take, beyond a few times the `work_bytes` of a call.
constexpr std::int64_t helper_memory_bytes = std::int64_t{1} << 30;

/// The members of Session. All but the first and the last have a path as their first argument.
/// They are in groups: those that inspect an object, use the values of a dataset, change links, and change attributes.
enum class Verb : std::uint8_t {
    Open,
    Links,
    Link,
    Describe,
    AttributeNames,
    AttributeValues,
    Mappings,
    LocateChunks,
    CountChunks,
    ListChunks,
    ReadBox,
    WriteBox,
    WriteChunk,
    MakeGroup,
    CreateDataset,
    Move,
    Retarget,
    Remove,
    SetAttribute,
    RemoveAttribute,
    Finish,
};

/// The end of a call, and the members of Host.
enum class Signal : std::uint8_t { Done, Failed, Working, Open, Read, Write, Extend };

/// It comes before the verb and its arguments.
struct Call {
    std::int64_t file_number = 0;
    std::int64_t work_bytes = 0;
};

struct Opening {
    enum class Mode : std::uint8_t { Read, Update, Create };

    Mode mode = Mode::Read;
    std::int64_t size_bytes = 0;
    /// Of a file that is marked as open for writing.
    std::optional<Overlay> superblock;
    /// Whether it is read through the host, having no handle to share.
    bool is_remote = false;
};

/// The reply of a call that has none.
struct Nothing {};

// clang-format off
inline auto parts_of(Nothing& /*x*/) { return std::tie(); }
inline auto parts_of(Call& x) { return std::tie(x.file_number, x.work_bytes); }
inline auto parts_of(Overlay& x) { return std::tie(x.offset_bytes, x.bytes); }
inline auto parts_of(Opening& x) { return std::tie(x.mode, x.size_bytes, x.superblock, x.is_remote); }
inline auto parts_of(Fixup& x) { return std::tie(x.kind, x.offset_bytes, x.size_bytes, x.count); }
inline auto parts_of(Filter& x) { return std::tie(x.id, x.name, x.parameters, x.can_decode, x.can_encode); }
inline auto parts_of(Segment& x) { return std::tie(x.file, x.extent.offset_bytes, x.extent.size_bytes); }
inline auto parts_of(Object& x) { return std::tie(x.kind, x.id, x.dataset, x.error); }
inline auto parts_of(Link& x) { return std::tie(x.name, x.target, x.file, x.creation_order); }
inline auto parts_of(LinkBatch& x) { return std::tie(x.links, x.error); }
inline auto parts_of(AttributeNames& x) { return std::tie(x.names, x.unnamed_count, x.error); }
inline auto parts_of(AttributeValue& x) { return std::tie(x.type, x.shape, x.values, x.error); }
inline auto parts_of(ChunkPlace& x) { return std::tie(x.extent.offset_bytes, x.extent.size_bytes, x.skipped_filters); }
inline auto parts_of(Range& x) { return std::tie(x.start, x.count, x.step); }
inline auto parts_of(Slab& x) { return std::tie(x.start, x.stride, x.count, x.block); }
inline auto parts_of(Mapping& x) { return std::tie(x.file, x.dataset, x.in_source, x.in_virtual); }
inline auto parts_of(NewAttribute& x) { return std::tie(x.name, x.dtype, x.shape, x.values, x.form); }
// clang-format on
inline auto parts_of(NewDataset& x) {
    return std::tie(x.dtype, x.shape, x.chunk_shape, x.is_compressed, x.replaces);
}
inline auto parts_of(ElementType& x) {
    return std::tie(x.name, x.dtype, x.fixups, x.needs_library, x.is_converted, x.has_references,
                    x.has_region_references, x.warning);
}
inline auto parts_of(DatasetInfo& x) {
    return std::tie(x.type, x.shape, x.item_axes, x.storage, x.offset_bytes, x.chunk_shape, x.filters,
                    x.filters_edge_chunks, x.fill_value, x.has_mixed_fill, x.segments);
}

/// Builds a message. A number takes 8 bytes, and a list starts with its length.
class Packer {
public:
    template <class... Values>
    explicit Packer(const Values&... values) {
        (put(values), ...);
    }

    Buffer bytes;

    void put_raw(std::span<const std::byte> raw);
    void put_number(std::int64_t number);
    void put(std::span<const std::byte> raw);
    void put(const Buffer& raw) { put(std::span(raw)); }
    void put(const std::string& text) { put(std::as_bytes(std::span(text))); }
    void put(const DType& dtype) { put(dtype.name()); }
    void put(const Shape& shape) { put(shape.dims()); }
    void put(const Error& error);

    template <class T>
    void put(const std::optional<T>& value) {
        put(value.has_value());
        if (value) put(*value);
    }

    template <class T>
    void put(const T& value) {
        if constexpr (std::is_scalar_v<T>) {
            put_number(static_cast<std::int64_t>(value));
        } else if constexpr (requires { value.begin(); }) {
            put_number(value.end() - value.begin());
            for (const auto& item : value) put(item);
        } else {
            std::apply([&](const auto&... parts) { (put(parts), ...); }, parts_of(const_cast<T&>(value)));
        }
    }
};

/// Reads a message, of which it trusts nothing. Throws BadFile where that ends early or makes no sense.
class Unpacker {
public:
    /// The message outlives it.
    explicit Unpacker(std::span<const std::byte> message) : rest_(message) {}

    template <class T>
    T take() {
        T value{};
        get(value);
        return value;
    }
    std::int64_t take_number();
    std::span<const std::byte> take_raw(std::int64_t size_bytes);
    std::span<const std::byte> take_bytes() { return take_raw(take_number()); }
    std::span<const std::byte> rest() const { return rest_; }
    Error take_error();

private:
    void get(Buffer& bytes);
    void get(std::string& text);
    void get(DType& dtype) { dtype = DType::parse(take<std::string>()); }
    void get(Shape& shape) { shape = take<Dims>(); }
    void get(Region& region) { region = Region(take<std::vector<Range>>()); }
    void get(std::optional<Error>& error);

    template <class T>
    void get(std::optional<T>& value) {
        if (take<bool>()) get(value.emplace());
    }

    template <class T>
    void get(std::vector<T>& items) {
        for (std::int64_t left = take_number(); left > 0; --left) get(items.emplace_back());
    }

    template <class T>
    void get(T& value) {
        if constexpr (std::is_scalar_v<T>) {
            value = static_cast<T>(take_number());
        } else {
            std::apply([&](auto&... parts) { (get(parts), ...); }, parts_of(value));
        }
    }

    std::span<const std::byte> rest_;
};

/// For an answer that a sound library would not give.
[[noreturn]] void throw_senseless();

}  // namespace loupe::hdf5
