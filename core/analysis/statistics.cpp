#include "core/analysis/statistics.h"

#include <cmath>
#include <mutex>

#include "core/analysis/distribution_builder.h"
#include "core/analysis/scan.h"
#include "core/compute/scan/cpu_kernels.h"
#include "core/source/blocks.h"
#include "core/source/summarizer.h"

namespace loupe {
namespace {

scan::Summary summary_of_constant(const Scalar& value, const Layout& places) {
    const std::int64_t count = places.num_elements();
    const std::int64_t first = places.lowest_position();
    const double real = scan::real_of(value);
    if (std::isnan(real)) return {{.nan = count, .first_nan = first}};
    if (std::isinf(real)) return {{.inf = count, .first_inf = first}};
    scan::Summary summary{{.zeros = real == 0 ? count : 0}, scan::Moments::of_constant(real, count)};
    scan::Key key = scan::key_of(real);
    if (const auto carrier = scan::carrier_of(value.dtype()); carrier == scan::Carrier::Int64) {
        key = scan::key_of(value.to<std::int64_t>());
        summary.moments = scan::Moments(count, 0, 0, 0).shifted(value.to<std::int64_t>());
    } else if (carrier == scan::Carrier::UInt64) {
        key = value.to<std::uint64_t>();
        summary.moments = scan::Moments(count, 0, 0, 0).shifted(key);
    }
    summary.minimum = summary.maximum = {key, first};
    return summary;
}

/// By a few of the part's first values.
scan::TallyOrigin origin_for_corner(const scan::Part& part, const std::stop_token& stop) {
    const Region corner = part.region.part(BlockGrid::contiguous(part.region.shape(), 4096)[0]);
    const Tensor values = part.source->read(corner, stop);
    const scan::Summary summary =
        scan::CpuKernels().summarize(values.view(), Layout::row_major(values.shape()), nullptr);
    return summary.minimum.key < summary.maximum.key ? scan::TallyOrigin::for_block(values.view(), summary)
                                                     : scan::TallyOrigin();
}

class StatisticsJob final : public scan::Job {
public:
    StatisticsJob(const Source& source, WithDistribution wanted)
        : dtype_(source.dtype()),
          is_small_(source.shape().num_elements() <= scan::DistributionBuilder::most_exact_values) {
        if (wanted == WithDistribution::Yes) builder_.emplace(dtype_);
    }

    bool is_undecided() const override { return builder_ && !origin(); }

    Commit take(const scan::Block& block) override {
        if (builder_ && is_small_) return take_exactly(block);
        if (is_undecided()) {
            const scan::Summary summary = block.kernels.summarize(block.values, block.places, nullptr);
            if (summary.minimum.key >= summary.maximum.key) return [this, summary] { add_constant(summary); };
            decide(scan::TallyOrigin::for_block(block.values, summary));
        }
        const std::shared_ptr<scan::Tally> tally = builder_ ? builder_->borrow_tally(origin().value()) : nullptr;
        return [this, summary = block.kernels.summarize(block.values, block.places, tally.get())] {
            summary_.add(summary);
        };
    }

    bool take_in_place(const scan::Part& part, Progress& progress) override {
        const auto* summarizer = part.source->extension<scan::Summarizer>();
        if (summarizer == nullptr || !summarizer->summarizes() || is_small_) return false;
        if (is_undecided()) decide(origin_for_corner(part, progress.stop()));
        const std::shared_ptr<scan::Tally> tally = builder_ ? builder_->borrow_tally(origin().value()) : nullptr;
        summary_.add(summarizer->summarize(part.region, part.places, tally.get(), progress));
        return true;
    }

    void take_constant(const scan::Part& part) override {
        add_constant(summary_of_constant(part.constant.value(), part.places));
    }

    const scan::Summary& summary() const { return summary_; }
    Distribution distribution() { return builder_ ? builder_->finish(summary_) : Distribution(); }

private:
    Commit take_exactly(const scan::Block& block) {
        return [this, summary = block.kernels.summarize(block.values, block.places, nullptr),
                values = scan::reals_of(block.values)] {
            summary_.add(summary);
            for (const double value : values) {
                if (std::isfinite(value)) add_to_distribution(value, 1);
            }
        };
    }

    /// For a summary whose finite values are all the same.
    void add_constant(const scan::Summary& summary) {
        summary_.add(summary);
        if (summary.moments.count() == 0) return;
        add_to_distribution(scan::real_of(scan::value_of(summary.minimum.key, dtype_)), summary.moments.count());
    }

    void add_to_distribution(double value, std::int64_t count) {
        if (builder_ && !builder_->add_exact(value, count)) builder_->add_rounded(value, count, decide({}));
    }

    std::optional<scan::TallyOrigin> origin() const {
        const std::lock_guard lock(mutex_);
        return origin_;
    }

    /// The first proposal stands.
    scan::TallyOrigin decide(const scan::TallyOrigin& proposal) {
        const std::lock_guard lock(mutex_);
        if (!origin_) origin_ = proposal;
        return *origin_;
    }

    DType dtype_;
    bool is_small_;
    scan::Summary summary_;
    std::optional<scan::DistributionBuilder> builder_;
    mutable std::mutex mutex_;
    std::optional<scan::TallyOrigin> origin_;
};

}  // namespace

Statistics statistics_of(const Source& source, Progress& progress, WithDistribution wanted) {
    scan::require_numbers(source.dtype(), "a summary");
    const Shape& shape = source.shape();
    progress.expect(shape.num_elements());
    StatisticsJob job(source, wanted);
    const scan::Losses losses = scan::run(source, Region::all(shape), Layout::row_major(shape), job, progress);

    const scan::Summary& summary = job.summary();
    Statistics statistics{.count = shape.num_elements(),
                          .nan = summary.nan,
                          .inf = summary.inf,
                          .zeros = summary.zeros,
                          .unreadable = losses.count,
                          .error = losses.error};
    if (summary.nan > 0) statistics.first_nan = shape.unravel(summary.first_nan);
    if (summary.inf > 0) statistics.first_inf = shape.unravel(summary.first_inf);
    if (summary.moments.count() == 0) return statistics;

    const auto extreme = [&](const scan::Located& found) {
        const Dims index = shape.unravel(found.place);
        if (source.dtype() != DType::LongDouble) return Extreme{scan::value_of(found.key, source.dtype()), index};
        // A key holds only the nearest double.
        return Extreme{source.read(Region::element(index), progress.stop()).view().at(Dims(index.size())), index};
    };
    statistics.minimum = extreme(summary.minimum);
    statistics.maximum = extreme(summary.maximum);
    statistics.mean = summary.moments.mean();
    statistics.deviation = summary.minimum.key == summary.maximum.key ? 0 : summary.moments.deviation();
    statistics.norm = summary.moments.norm();
    statistics.distribution = job.distribution();
    return statistics;
}

}  // namespace loupe
