#pragma once

#include <atomic>
#include <bit>
#include <memory>
#include <mutex>
#include <optional>

#include "core/io/bytes.h"
#include "core/source/byte_swap.h"
#include "core/source/extensions.h"
#include "core/source/parts.h"
#include "core/tensor/source.h"

namespace loupe {

/// Where and how a file holds row-major elements. They need no alignment.
struct FilePlacement {
    std::int64_t offset_bytes = 0;
    std::endian byte_order = std::endian::little;
    /// Takes the place of `byte_order`, for records whose fields differ in theirs.
    std::optional<ByteSwap> swap;

    ByteSwap swap_for(DType dtype) const { return swap ? *swap : ByteSwap::of(dtype, byte_order); }
};

/// Row-major elements in a file. It keeps no values, and a small read fetches only the pages that hold them.
/// DecodedBytes are read forwards, and bulk work takes them in long runs.
class FileSource final : public Source, public StridedAccess, public scan::Lender {
public:
    /// Throws BadFile if the file ends before the elements do.
    FileSource(BytesPtr file, const FilePlacement& placement, const Shape& shape, DType dtype);

    const Shape& shape() const override { return layout_.shape(); }
    DType dtype() const override { return dtype_; }
    Shape chunk_shape() const override;

    void read_strided(const Layout& positions, const TensorView& destination,
                      const std::stop_token& stop) const override;
    bool lend(const scan::Loan& loan) const override;

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override;

    // In these the strides of `positions` descend, and none is negative.
    void read_ordered(const Layout& positions, const TensorView& destination, const std::stop_token& stop) const;
    void read_remote(const Layout& positions, const TensorView& destination, const std::stop_token& stop) const;
    void prefetch(const Layout& positions) const;
    void read_long_rows(const Layout& positions, const TensorView& destination, const std::stop_token& stop) const;
    void read_few_patches(const Layout& positions, int first_inner_axis, std::int64_t patch_length,
                          const TensorView& destination, const std::stop_token& stop) const;
    bool try_read_mapped(const Layout& positions, const TensorView& destination) const;
    bool lend_from_disk(const Layout& positions, const scan::Loan& loan) const;

    platform::Extent extent_of(const Layout& positions) const;
    std::int64_t offset_bytes_of(std::int64_t position) const;

    BytesPtr file_;
    bool is_stream_;
    std::int64_t offset_bytes_;
    ByteSwap swap_;
    Layout layout_;
    DType dtype_;

    mutable std::mutex disk_mutex_;
    /// How many more loans are taken to come from the disk, whose read-ahead makes the next ones look cached.
    mutable std::atomic<int> cold_loans_ = 0;
};

}  // namespace loupe
