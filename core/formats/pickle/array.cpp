#include "core/formats/pickle/array.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/formats/pickle/mapped_blocks.h"
#include "core/source/file_patch.h"
#include "core/source/packed_source.h"
#include "core/view/view_source.h"

namespace loupe::pickle {
namespace {

bool is_same_coding(const Coding& a, const Coding& b) {
    return a.dtype == b.dtype && a.is_big_endian == b.is_big_endian && a.is_negated == b.is_negated &&
           a.is_conjugated == b.is_conjugated;
}

/// The layout with its axes in the order of their strides.
Layout in_storage_order(const Layout& layout) {
    std::vector<int> axes(static_cast<std::size_t>(layout.ndim()));
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::stable_sort(axes, std::greater{}, [&](int axis) { return layout.strides()[axis]; });
    return layout.is_contiguous() ? layout : layout.transposed(axes);
}

/// Edits in two forms of the same bytes could not show in each other, so only one takes them.
std::string why_read_only(const Buffer& buffer, std::size_t form) {
    if (!buffer.origin.read_only_reason.empty()) return buffer.origin.read_only_reason;
    const auto is_plain = [](const Buffer::Form& one) { return !one.coding.is_negated && !one.coding.is_conjugated; };
    const auto plain = std::ranges::find_if(buffer.forms, is_plain);
    const auto writable = static_cast<std::size_t>(plain == buffer.forms.end() ? 0 : plain - buffer.forms.begin());
    if (form == writable) return "";
    return fmt::format("it is another view of the bytes of a {} tensor, whose edits it shows once they are saved",
                       buffer.forms[writable].coding.dtype.name());
}

std::string describe_storage(const Array& array) {
    const auto& [coding, shape] = array.buffer->forms[array.form];
    const Layout& layout = array.layout;
    std::string text = layout.is_contiguous() ? "contiguous" : "strides (" + join(layout.strides()) + ")";
    if (layout.num_elements() > 0 && layout.num_elements() < shape.num_elements()) {
        text += fmt::format(", from element {} of a storage of {}", layout.offset(), shape.num_elements());
    }
    if (coding.is_big_endian && coding.dtype.item_bytes() > 1) text += ", big-endian";
    if (coding.is_conjugated) text += ", stored conjugated";
    if (coding.is_negated) text += ", stored negated";
    const std::string& more = array.buffer->origin.storage_text;
    return more.empty() ? text : text + ", " + more;
}

}  // namespace

Layout with_plain_strides(const Layout& layout) {
    Layout plain = Layout::row_major(layout.shape());
    if (layout.num_elements() == 0) return plain;
    Dims strides = plain.strides();
    for (int axis = 0; axis < layout.ndim(); ++axis) {
        if (layout.shape()[axis] > 1) strides[axis] = layout.strides()[axis];
    }
    return {layout.shape(), strides, layout.offset()};
}

std::shared_ptr<Buffer> Buffer::in_pickle(const Graph& graph, const Origin& origin, const ByteString& string,
                                          std::optional<std::int64_t> size_bytes) {
    // No character takes less than a byte.
    if (size_bytes) size_bytes = std::min(*size_bytes, string.extent.size_bytes);
    const BytesPtr bytes = unescaped_bytes(bytes_within(graph.bytes(), string.extent), string.spelling, size_bytes);
    auto buffer = std::make_shared<Buffer>(Buffer{origin, bytes->size_bytes(), [bytes] { return BytesPtr(bytes); }});
    buffer->origin.id += fmt::format("@{}", string.id);
    buffer->origin.offset_bytes += string.extent.offset_bytes;
    if (string.spelling != Spelling::Plain) {
        buffer->origin.storage_text += origin.storage_text.empty() ? "spelled as text" : ", spelled as text";
        buffer->origin.read_only_reason =
            "pickle protocols before 3 spell an array's bytes as text, which cannot be changed in place";
    }
    return buffer;
}

Array Array::over(const std::shared_ptr<Buffer>& buffer, const Coding& coding, const Layout& layout) {
    const DType dtype = coding.dtype;
    const std::int64_t count = dtype.item_bits() < 8 ? checked_multiply(buffer->size_bytes, 8 / dtype.item_bits())
                                                     : buffer->size_bytes / dtype.item_bytes();
    auto& forms = buffer->forms;
    auto form =
        std::ranges::find_if(forms, [&](const Buffer::Form& one) { return is_same_coding(one.coding, coding); });
    if (form == forms.end()) form = forms.insert(form, {coding, {count}});
    Array array{buffer, static_cast<std::size_t>(form - forms.begin()), with_plain_strides(layout)};
    // A storage takes the shape of a tensor that fills it, so that regions of the one are regions of the other.
    if (form->shape.ndim() == 1 && layout.num_elements() == count && layout.offset() == 0) {
        const Layout ordered = in_storage_order(array.layout);
        if (ordered.is_contiguous()) form->shape = ordered.shape();
    }
    return array;
}

std::string Array::error() const {
    if (layout.num_elements() == 0) return "";
    if (!buffer->error.empty()) return buffer->error;
    const std::int64_t count = buffer->forms[form].shape.num_elements();
    if (layout.lowest_position() >= 0 && layout.highest_position() < count) return "";
    return fmt::format("the file is damaged: it reaches outside its storage of {} elements", count);
}

StoredTensor Array::open() const {
    const auto& [coding, shape] = buffer->forms[form];
    const bool is_there = buffer->error.empty();
    const BytesPtr bytes = is_there ? buffer->open() : bytes_in_memory("", "");
    const Shape stored_shape = is_there ? shape : Shape{0};
    const SourcePtr stored = coding.dtype.item_bits() < 8
                                 ? make_packed_source(bytes, 0, stored_shape, coding.dtype)
                                 : std::make_shared<FileSource>(bytes, coding.placement, stored_shape, coding.dtype);
    return {.storage_id = fmt::format("{}:{}", form, buffer->origin.id),
            .storage = make_sign_changed(stored, coding.is_negated, coding.is_conjugated),
            .layout = layout,
            .storage_text = describe_storage(*this),
            .read_only_reason = why_read_only(*buffer, form)};
}

SourcePtr Array::values() const {
    if (const std::string cause = error(); !cause.empty()) throw Error(buffer->error_kind, cause);
    const SourcePtr storage = open().storage;
    return make_view(storage, ViewMap(storage->shape(), layout));
}

void Array::patch(const FileWriter& file, const StorageChange& change, Progress& progress) const {
    if (const std::string reason = why_read_only(*buffer, form); !reason.empty()) {
        throw Error(ErrorKind::NotImplemented, fmt::format("tensor '{}' is read-only: {}", change.tensor_name, reason));
    }
    const Coding& coding = buffer->forms[form].coding;
    const SourcePtr stored = make_sign_changed(change.values, coding.is_negated, coding.is_conjugated);
    FilePlacement placement = coding.placement;
    placement.offset_bytes = buffer->origin.offset_bytes;
    if (coding.dtype.item_bits() < 8) {
        patch_packed(file, placement.offset_bytes, *stored, change.touches, progress);
    } else {
        patch_row_major(file, placement, *stored, change.touches, progress);
    }
}

}  // namespace loupe::pickle
