#include "core/formats/npy/npy_output.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/formats/npy/npy_header.h"
#include "core/formats/text.h"
#include "core/source/blocks.h"
#include "core/source/write_elements.h"

namespace loupe {
namespace {

/// The lengths of the strings of variable length in a dtype, in the order of its fields.
class LongestStrings {
public:
    void measure(const ConstTensorView& packed) {
        for (std::int64_t i = 0; i < packed.size(); ++i) {
            measure(packed.dtype(), packed.data() + i * packed.dtype().item_bytes(), 0);
        }
    }

    /// Takes the lengths in turn, so it is called once. Without any, strings get the length 1.
    DType numpy_dtype(DType dtype) {
        if (Descr::literal_of(dtype)) return dtype;
        if (dtype == DType::String || dtype == DType::Blob) {
            const std::int64_t length = longest(next_++);
            return dtype == DType::String ? DType::text(length) : DType::bytes(length);
        }
        if (dtype.small_float_format()) return DType::Float32;
        switch (dtype.kind()) {
            case DType::Kind::Signed: return DType::Int8;
            case DType::Kind::Unsigned: return DType::UInt8;
            case DType::Kind::Enum: return numpy_dtype(dtype.underlying());
            case DType::Kind::SubArray: return DType::subarray(numpy_dtype(dtype.element()), dtype.subarray_shape());
            case DType::Kind::Record: break;
            default:
                throw Error(ErrorKind::NotImplemented,
                            "NumPy holds lists of different lengths only as a pickle; export to .h5");
        }
        std::vector<DType::Field> fields = dtype.fields();
        for (DType::Field& field : fields) field.dtype = numpy_dtype(field.dtype);
        return DType::record(std::move(fields));
    }

private:
    std::int64_t& longest(std::size_t number) {
        if (number >= lengths_.size()) lengths_.resize(number + 1, 1);
        return lengths_[number];
    }

    /// `number` is that of the item's first string. Returns the one after its last.
    std::size_t measure(DType dtype, const std::byte* item, std::size_t number) {
        if (!dtype.has_handles()) return number;
        if (dtype.kind() == DType::Kind::Record) {
            for (const DType::Field& field : dtype.fields()) {
                number = measure(field.dtype, item + field.offset_bytes, number);
            }
            return number;
        }
        if (dtype.kind() == DType::Kind::SubArray) {
            std::size_t after = number;
            for (std::int64_t at = 0; at < dtype.item_bytes(); at += dtype.element().item_bytes()) {
                after = measure(dtype.element(), item + at, number);
            }
            return after;
        }
        const auto handle = load_element<ValueHandle>(item);
        const std::string_view text(static_cast<const char*>(handle.data), static_cast<std::size_t>(handle.count));
        if (text.ends_with('\0')) {
            throw Error(ErrorKind::NotImplemented, "a string ends in a NUL, which NumPy would take for padding");
        }
        if (std::int64_t& length = longest(number); handle.count > length) {
            length = std::max(length, dtype == DType::String ? std::ssize(decode_utf8(text)) : handle.count);
        }
        return number + 1;
    }

    std::vector<std::int64_t> lengths_;
    std::size_t next_ = 0;
};

/// Whether NumPy has it, once its strings are padded.
bool is_numpy_but_for_strings(DType dtype) {
    if (dtype.kind() == DType::Kind::SubArray) return is_numpy_but_for_strings(dtype.element());
    if (dtype.kind() == DType::Kind::Record) {
        return std::ranges::all_of(dtype.fields(), is_numpy_but_for_strings, &DType::Field::dtype);
    }
    return dtype == DType::String || dtype == DType::Blob || Descr::text_of(dtype);
}

}  // namespace

DType numpy_dtype_for(const Source& values, const std::stop_token& stop) {
    const DType unmeasured = LongestStrings().numpy_dtype(values.dtype());
    if (!values.dtype().has_handles()) return unmeasured;
    LongestStrings strings;
    const BlockGrid grid = BlockGrid::aligned_to_chunks(values, 1 << 20);
    for (std::int64_t block = 0; block < grid.count(); ++block) strings.measure(values.read(grid[block], stop).view());
    return strings.numpy_dtype(values.dtype());
}

DType numpy_dtype_for(const Source& values) {
    return numpy_dtype_for(values, {});
}

std::string numpy_dtype_obstacle(const StructureEdit& edit) {
    if (!edit.values || is_numpy_but_for_strings(edit.values->dtype())) return "";
    return fmt::format("NumPy has no {}; cast to one of its dtypes, or export to another format",
                       abbreviated(edit.values->dtype().name(), 100));
}

NpyOutput::NpyOutput(SourcePtr values, DType stored, Device device)
    : values_(std::move(values)),
      stored_(stored),
      device_(device),
      header_(NpyHeader::encode(values_->shape(), stored)),
      size_bytes_(
          checked_add(std::ssize(header_), checked_multiply(values_->shape().num_elements(), stored.item_bytes()))) {}

NpyOutput::NpyOutput(const ExportedTensor& tensor, const Export& job)
    : NpyOutput(tensor.values, tensor.stored, job.device) {
    constexpr std::size_t longest_trusted_header_bytes = 10'000;
    if (header_.size() <= longest_trusted_header_bytes) return;
    job.note(fmt::format("the records have so many fields that np.load needs max_header_size={}", header_.size()));
}

void NpyOutput::write(const FileWriter& file, std::int64_t offset_bytes, Progress& progress) const {
    file.write_text(offset_bytes, header_);
    progress.advance(std::ssize(header_));
    write_elements(*values_, device_, stored_, file, offset_bytes + std::ssize(header_), progress);
}

}  // namespace loupe
