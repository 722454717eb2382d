#include "core/view/accumulator.h"

#include <algorithm>
#include <array>
#include <optional>

#include "core/compute/convert_run.h"
#include "core/compute/vector/kernels.h"
#include "core/view/folds.h"

namespace loupe {
namespace {

using namespace folds;

/// Independent folds along a row, so that one addition need not wait for the last.
constexpr std::int64_t lanes = 32;
/// Values are widened in batches that stay in the first cache.
constexpr std::int64_t batch = 1024;

template <class Fold>
class Folding final : public Accumulator {
public:
    Folding(DType input, std::int64_t width)
        : item_bytes_(input.item_bytes()), folds_(static_cast<std::size_t>(width)) {
        if (input != DType::of<Value>()) widen_.emplace(supported_vector_kernels().front(), input, DType::of<Value>());
    }

    void add_columns(const std::byte* values, std::int64_t length) override {
        const std::int64_t width = std::ssize(folds_);
        const std::int64_t total = width * length;
        for (std::int64_t first = 0, column = 0; first < total; first += batch) {
            const std::int64_t count = std::min(batch, total - first);
            const Value* next = widened(values, first, count);
            for (const Value* end = next + count; next < end;) {
                const std::int64_t run = std::min<std::int64_t>(width - column, end - next);
                add_each(folds_.data() + column, next, run, count_);
                next += run;
                column += run;
                if (column < width) continue;
                column = 0;
                ++count_;
            }
        }
    }

    void add_rows(const std::byte* values, std::int64_t length) override {
        for (Fold& fold : folds_) {
            const Fold row = fold_row(values, length);
            if (count_ == 0) {
                fold = row;
            } else {
                fold.merge(row, static_cast<double>(count_), static_cast<double>(length));
            }
            values += length * item_bytes_;
        }
        count_ += length;
    }

    void merge(const Accumulator& later) override {
        const auto& other = static_cast<const Folding&>(later);
        for (std::size_t i = 0; i < folds_.size(); ++i) {
            folds_[i].merge(other.folds_[i], static_cast<double>(count_), static_cast<double>(other.count_));
        }
        count_ += other.count_;
    }

    Tensor results() const override {
        using Result = decltype(folds_.front().result(0));
        Tensor results = Tensor::uninitialized({std::ssize(folds_)}, DType::of<Result>());
        std::ranges::transform(folds_, results.view().as<Result>(),
                               [this](const Fold& fold) { return fold.result(static_cast<double>(count_)); });
        return results;
    }

private:
    using Value = typename Fold::Value;

    /// Gives one value to each of `count` folds, which have `taken` so far.
    static void add_each(Fold* __restrict folds, const Value* __restrict values, std::int64_t count,
                         std::int64_t taken) {
        if (taken == 0) {
            for (std::int64_t i = 0; i < count; ++i) folds[i] = Fold::of(values[i]);
            return;
        }
        const double weight = 1 / static_cast<double>(taken + 1);
        for (std::int64_t i = 0; i < count; ++i) folds[i].add(values[i], weight);
    }

    Fold fold_row(const std::byte* values, std::int64_t length) {
        std::array<Fold, lanes> folds{};
        for (std::int64_t first = 0; first < length; first += batch) {
            const std::int64_t count = std::min(batch, length - first);
            const Value* next = widened(values, first, count);
            for (std::int64_t i = 0; i < count; i += lanes) {
                add_each(folds.data(), next + i, std::min(lanes, count - i), (first + i) / lanes);
            }
        }
        const auto taken_by = [length](std::int64_t lane) {
            return static_cast<double>(divide_up(length - lane, lanes));
        };
        double taken = taken_by(0);
        for (std::int64_t lane = 1; lane < std::min(lanes, length); ++lane) {
            folds[0].merge(folds[lane], taken, taken_by(lane));
            taken += taken_by(lane);
        }
        return folds[0];
    }

    const Value* widened(const std::byte* values, std::int64_t first, std::int64_t count) {
        if (!widen_) return reinterpret_cast<const Value*>(values) + first;
        (*widen_)(values + first * item_bytes_, reinterpret_cast<std::byte*>(batch_.data()), count);
        return batch_.data();
    }

    std::int64_t item_bytes_;
    std::optional<RunConverter> widen_;
    std::vector<Fold> folds_;
    /// The values that each fold has taken.
    std::int64_t count_ = 0;
    std::array<Value, batch> batch_;
};

template <class Fold>
std::unique_ptr<Accumulator> folding(DType input, std::int64_t width) {
    return std::make_unique<Folding<Fold>>(input, width);
}

using Factory = std::unique_ptr<Accumulator> (*)(DType, std::int64_t);

template <class T>
Factory extreme_in(Reduction::Kind kind) {
    return kind == Reduction::Kind::Max ? folding<Extreme<T, true>> : folding<Extreme<T, false>>;
}

template <class Sum>
Factory moment_by(Reduction::Kind kind) {
    if (kind == Reduction::Kind::Std) return folding<Deviation<typename Sum::Value>>;
    return kind == Reduction::Kind::Mean ? folding<Mean<Sum>> : folding<Sum>;
}

template <class T>
Factory any_in(Reduction::Kind kind) {
    return Reduction::picks_one(kind) ? extreme_in<T>(kind) : moment_by<CompensatedSum<T>>(kind);
}

Factory factory_for(Reduction::Kind kind, DType input) {
    const bool is_float = input.kind() == DType::Kind::Float;
    // Long doubles are rare, so the real ones share the code of the complex.
    if (input.component() == DType::LongDouble) return any_in<std::complex<long double>>(kind);
    if (input.kind() == DType::Kind::Complex) return any_in<std::complex<double>>(kind);
    if (Reduction::picks_one(kind)) {
        if (input.item_bytes() <= (is_float ? 4 : 2)) return extreme_in<float>(kind);
        if (is_float || input.item_bytes() == 4) return extreme_in<double>(kind);
        return input == DType::UInt64 ? extreme_in<std::uint64_t>(kind) : extreme_in<std::int64_t>(kind);
    }
    if (kind == Reduction::Kind::Sum && !is_float) return folding<PlainSum<std::uint64_t>>;
    return input.item_bytes() <= 4 ? moment_by<PlainSum<double>>(kind) : moment_by<CompensatedSum<double>>(kind);
}

}  // namespace

std::unique_ptr<Accumulator> Accumulator::create(Reduction::Kind kind, DType input, std::int64_t width) {
    return factory_for(kind, input)(input, width);
}

}  // namespace loupe
