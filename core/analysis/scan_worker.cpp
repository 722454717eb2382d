#include "core/analysis/scan_worker.h"

#include <utility>

#include "core/analysis/scan_blocks.h"
#include "core/compute/scan/cpu_kernels.h"
#include "core/jobs/screen_work.h"
#include "core/tensor/backend.h"

namespace loupe::scan {
namespace {

/// Whether an error is about the elements that were asked for, so that others may still be read.
bool is_local(const Error& error) {
    return error.kind() == ErrorKind::BadFile || error.kind() == ErrorKind::Io;
}

/// Cuts what a large chunk holds, so that memory stays small and a cancel is seen soon.
BlockGrid slices_of(const Shape& shape, DType dtype) {
    const std::int64_t elements = std::max<std::int64_t>(block_bytes / dtype.item_bytes(), 1);
    return BlockGrid::contiguous(shape, shape.num_elements() <= 2 * elements ? 2 * elements : elements);
}

}  // namespace

std::vector<Job::Commit> Worker::take(const Part& block) {
    if (context_.job.wants(block.places)) {
        fetch(block);
    } else {
        context_.progress.advance(block.places.num_elements());
    }
    return std::exchange(commits_, {});
}

void Worker::fetch(const Part& block) {
    if (!borrow(block)) read(block);
}

bool Worker::borrow(const Part& block) {
    const auto* lender = block.source->extension<Lender>();
    if (lender == nullptr) return false;
    bool was_lent = false;
    const std::function use = [&](const ConstTensorView& values) {
        if (!values.device().is_cpu()) return hand_over(values, block.places);
        was_lent = true;
        const BlockGrid slices = slices_of(values.shape(), values.dtype());
        for (std::int64_t number = 0; number < slices.count(); ++number) {
            hand_over(values.slice(slices[number]), block.places.slice(slices[number]));
        }
    };
    try {
        return lender->lend({block.region, use, context_.progress.stop(), context_.stored_count});
    } catch (const Error& error) {
        // The job cannot take back values that proved wrong.
        if (was_lent || !is_local(error)) throw;
        salvage(block, error);
        return true;
    }
}

void Worker::read(const Part& block) {
    const DType dtype = block.source->dtype();
    const BlockGrid slices = slices_of(block.places.shape(), dtype);
    if (room_.dtype() != dtype || room_.view().size() < slices.block_shape().num_elements()) {
        room_ = Tensor::uninitialized({slices.block_shape().num_elements()}, dtype);
    }
    for (std::int64_t number = 0; number < slices.count(); ++number) {
        const Region positions = slices[number];
        const Part slice = Part::stored(*block.source, block.region.part(positions), block.places.slice(positions));
        const TensorView values = room_.view().with_layout(Layout::row_major(slice.places.shape()));
        try {
            block.source->read(slice.region, values, context_.progress.stop());
        } catch (const Error& error) {
            if (!is_local(error)) throw;
            salvage(slice, error);
            continue;
        }
        hand_over(values, slice.places);
    }
}

void Worker::hand_over(const ConstTensorView& values, const Layout& places) {
    static const CpuKernels cpu_kernels;
    give_way_to_screen();
    if (context_.refusals_in_a_row > 0) context_.refusals_in_a_row = 0;
    const Kernels* own = kernels_of(values.device().backend(), values.dtype());
    commits_.push_back(context_.job.take({values, places, own != nullptr ? *own : cpu_kernels}));
    context_.progress.advance(values.size());
}

void Worker::salvage(const Part& block, const Error& error) {
    // A disk or a server that has gone would otherwise fail once for each page.
    constexpr int most_refusals_in_a_row = 1000;
    if (error.kind() == ErrorKind::Io && ++context_.refusals_in_a_row > most_refusals_in_a_row) throw Error(error);
    if (const PartBlocks chunks(block, block.source->chunk_shape()); chunks.size() > 1) {
        for (std::int64_t number = 0; number < chunks.size(); ++number) fetch(chunks[number]);
        return;
    }
    commits_.emplace_back([&context = context_, places = block.places, cause = std::string(error.what())] {
        context.losses.count += places.num_elements();
        if (context.losses.error.empty()) context.losses.error = cause;
        context.job.take_unreadable(places);
    });
    context_.progress.advance(block.places.num_elements());
}

}  // namespace loupe::scan
