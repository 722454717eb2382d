#include "core/formats/hdf5/library/transfer.h"

#include <algorithm>
#include <cstring>
#include <deque>

#include "core/formats/hdf5/fixups.h"
#include "core/formats/hdf5/helper/protocol.h"
#include "core/tensor/element.h"

namespace loupe::hdf5 {
namespace {

using MapForm = TypeMap::Form;

std::size_t bytes_for(std::int64_t count, std::size_t item_bytes) {
    return static_cast<std::size_t>(checked_multiply(count, static_cast<std::int64_t>(item_bytes)));
}

bool is_plain(const TypeMap& map) {
    return map.form == MapForm::Stored || map.form == MapForm::Converted;
}

/// Of an array, in items of its part, which may be an array too.
std::int64_t part_count(const TypeMap& array) {
    return static_cast<std::int64_t>(array.memory_bytes / array.parts.front().memory_bytes);
}

void pack_from_library(const TypeMap& map, const std::byte* items, std::int64_t count, References& references,
                       Packer& out) {
    if (is_plain(map)) {
        const std::size_t size = bytes_for(count, map.memory_bytes);
        out.put_raw({items, size});
        return fix_for_memory(map.fixups, map.dtype.item_bytes(), std::span(out.bytes).last(size));
    }
    for (; count > 0; --count, items += map.memory_bytes) {
        switch (map.form) {
            case MapForm::Text: {
                const auto* const text = load_element<const char*>(items);
                out.put(std::as_bytes(std::span(text, text != nullptr ? std::strlen(text) : 0)));
                break;
            }
            case MapForm::List: {
                const auto list = load_element<hvl_t>(items);
                const auto length = static_cast<std::int64_t>(list.p != nullptr ? list.len : 0);
                out.put_number(length);
                pack_from_library(map.parts.front(), static_cast<const std::byte*>(list.p), length, references, out);
                break;
            }
            case MapForm::Reference: out.put(references.path_of(load_element<hobj_ref_t>(items))); break;
            case MapForm::RegionReference: out.put(references.text_of_region(items)); break;
            case MapForm::Array: pack_from_library(map.parts.front(), items, part_count(map), references, out); break;
            default:
                for (const TypeMap& part : map.parts)
                    pack_from_library(part, items + part.offset_bytes, 1, references, out);
        }
    }
}

/// Keeps what the items that it fills point to.
class LibraryItems {
public:
    LibraryItems(std::span<const std::byte> values, const References& references)
        : in_(values), references_(references) {}

    std::byte* take(const TypeMap& map, std::int64_t count) {
        std::byte* const items = buffers_.emplace_back(bytes_for(count, map.memory_bytes) + 1).data();
        fill(map, items, count);
        return items;
    }

private:
    std::string take_text() {
        const auto bytes = in_.take_bytes();
        std::string text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
        if (text.find('\0') != std::string::npos) throw_invalid("a string of HDF5 cannot hold a NUL");
        return text;
    }

    void fill(const TypeMap& map, std::byte* items, std::int64_t count) {
        if (is_plain(map)) {
            const auto bytes = in_.take_raw(checked_multiply(count, map.dtype.item_bytes()));
            std::ranges::copy(bytes, items);
            return fix_for_file(map.fixups, map.dtype.item_bytes(), {items, bytes.size()});
        }
        for (; count > 0; --count, items += map.memory_bytes) {
            switch (map.form) {
                case MapForm::Text: store_element(items, texts_.emplace_back(take_text()).c_str()); break;
                case MapForm::List: {
                    const std::int64_t length = in_.take_number();
                    store_element(items, hvl_t{static_cast<std::size_t>(length), take(map.parts.front(), length)});
                    break;
                }
                case MapForm::Reference: store_element<hobj_ref_t>(items, references_.address_at(take_text())); break;
                case MapForm::RegionReference:
                    throw Error(ErrorKind::NotImplemented, "region references are not written");
                case MapForm::Array: fill(map.parts.front(), items, part_count(map)); break;
                default:
                    for (const TypeMap& part : map.parts) fill(part, items + part.offset_bytes, 1);
            }
        }
    }

    Unpacker in_;
    const References& references_;
    std::deque<Buffer> buffers_;
    std::deque<std::string> texts_;
};

/// The two dataspaces of a read or a write.
struct BoxSpaces {
    BoxSpaces(hid_t dataset, const Region& box) : in_file(H5Dget_space(dataset)) {
        const int ndim = check(H5Sget_simple_extent_ndims(in_file));
        if (box.ndim() < ndim) throw Error(ErrorKind::BadFile, "its shape has changed");
        std::vector<hsize_t> start;
        std::vector<hsize_t> sizes;
        for (int axis = 0; axis < ndim; ++axis) {
            start.push_back(static_cast<hsize_t>(box[axis].start));
            sizes.push_back(static_cast<hsize_t>(box[axis].count));
        }
        if (ndim > 0) check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, sizes.data(), nullptr));
        const Shape shape(sizes);
        in_memory = space_of(shape);
        count = shape.num_elements();
    }

    Id in_file;
    Id in_memory;
    std::int64_t count = 0;
};

}  // namespace

LibraryBuffer::LibraryBuffer(hid_t memory_type, std::int64_t count)
    : type_(memory_type), space_(space_of({count})), bytes_(bytes_for(count, H5Tget_size(memory_type)) + 1) {}

LibraryBuffer::~LibraryBuffer() {
    // The library takes a string of variable length for a string in some places, and for a list in others.
    if (H5Tdetect_class(type_, H5T_VLEN) > 0 || H5Tdetect_class(type_, H5T_STRING) > 0) {
        reclaim_values(type_, space_, H5P_DEFAULT, bytes_.data());
    }
}

Buffer read_packed(const TypeMap& map, std::int64_t count, References& references,
                   const std::function<herr_t(void*)>& read) {
    // Where nothing is stored and the file has no fill value, the library leaves the zeros as they are.
    LibraryBuffer items(map.memory, count);
    if (count > 0) check(read(items.data()));
    Packer out;
    pack_from_library(map, items.data(), count, references, out);
    return std::move(out.bytes);
}

void write_packed(const TypeMap& map, std::int64_t count, const References& references,
                  std::span<const std::byte> values, const std::function<herr_t(const void*)>& write) {
    LibraryItems items(values, references);
    if (count > 0) check(write(items.take(map, count)));
}

Buffer read_box(hid_t dataset, const TypeMap& map, const Region& box, References& references) {
    const BoxSpaces spaces(dataset, box);
    return read_packed(map, spaces.count, references, [&](void* items) {
        return H5Dread(dataset, map.memory, spaces.in_memory, spaces.in_file, H5P_DEFAULT, items);
    });
}

void write_box(hid_t dataset, const TypeMap& map, const Region& box, const References& references,
               std::span<const std::byte> values) {
    const BoxSpaces spaces(dataset, box);
    write_packed(map, spaces.count, references, values, [&](const void* items) {
        return H5Dwrite(dataset, map.memory, spaces.in_memory, spaces.in_file, H5P_DEFAULT, items);
    });
}

}  // namespace loupe::hdf5
