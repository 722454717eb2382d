#include "core/source/neighbours.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "core/jobs/priority.h"
#include "core/source/chunk_cache.h"
#include "core/source/file_source.h"
#include "core/tensor/backend.h"

namespace loupe {
namespace {

/// Two lines, which the processor fetches together.
constexpr std::int64_t group_bytes = 128;
/// Fewer elements are quick however they lie.
constexpr std::int64_t fewest_elements = 2048;
/// Groups that do not fit the cache together would push each other out before their second use. Those of the next
/// slices need as much again.
constexpr std::int64_t screens_in_budget = 2;
/// A tile that this many reads have passed by has left the screen.
constexpr std::int64_t most_idle_reads = 1024;
constexpr std::int64_t longest_step = 4;
constexpr std::size_t most_trails = 4096;

class NeighbourSource final : public Source, public StridedAccess, public scan::Lender {
public:
    NeighbourSource(std::shared_ptr<const FileSource> file, std::shared_ptr<ChunkCache> cache)
        : file_(std::move(file)), cache_(std::move(cache)), owner_(cache_->new_owner()) {}
    ~NeighbourSource() override { cache_->forget(owner_); }
    NeighbourSource(const NeighbourSource&) = delete;
    NeighbourSource& operator=(const NeighbourSource&) = delete;

    const Shape& shape() const override { return file_->shape(); }
    DType dtype() const override { return file_->dtype(); }
    Shape chunk_shape() const override { return file_->chunk_shape(); }

    void read_strided(const Layout& positions, const TensorView& destination,
                      const std::stop_token& stop) const override {
        if (!try_use_group(
                positions, [&](const ConstTensorView& values) { values.copy_to(destination); }, stop))
            file_->read_strided(positions, destination, stop);
    }

    bool lend(const scan::Loan& loan) const override {
        return try_use_group(layout_.slice(loan.region), loan.use, loan.stop) || file_->lend(loan);
    }

private:
    /// The slices that were read at one place of the plane.
    struct Trail {
        /// Tells its groups from those of the others.
        std::int64_t number = 0;
        std::int64_t last_index = 0;
        std::int64_t last_read = 0;
        /// What its group may take of the cache; 0 if it gets none.
        std::int64_t share_bytes = 0;
    };

    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override {
        read_strided(layout_.slice(region), destination, stop);
    }

    bool lies_across_last_axis(const Layout& positions) const {
        for (int axis = 0; axis < positions.ndim(); ++axis) {
            if (positions.shape()[axis] > 1 && positions.strides()[axis] % depth_ != 0) return false;
        }
        return true;
    }

    /// Notes the read. Returns the trail's number, and whether it should make a group.
    std::pair<std::int64_t, bool> follow(const Layout& first_slice, std::int64_t index) const {
        const std::lock_guard lock(mutex_);
        if (trails_.size() > most_trails) trails_.clear();
        ++read_count_;
        Trail& trail = trails_.try_emplace(first_slice, Trail{read_count_, index}).first->second;
        const std::int64_t step = std::abs(index - std::exchange(trail.last_index, index));
        const bool is_stepping = step > 0 && step <= longest_step;
        const std::int64_t size_bytes = first_slice.num_elements() * group_bytes;
        trail.last_read = read_count_;
        if (is_stepping && trail.share_bytes == 0 && size_bytes <= unshared_bytes()) trail.share_bytes = size_bytes;
        return {trail.number, is_stepping && trail.share_bytes > 0};
    }

    /// Takes back the shares of idle trails first.
    std::int64_t unshared_bytes() const {
        std::int64_t room_bytes = cache_->budget_bytes() / screens_in_budget;
        for (auto& [place, trail] : trails_) {
            if (read_count_ - trail.last_read > most_idle_reads) trail.share_bytes = 0;
            room_bytes -= trail.share_bytes;
        }
        return room_bytes;
    }

    bool try_use_group(const Layout& positions, const std::function<void(const ConstTensorView&)>& use,
                       const std::stop_token& stop) const {
        const std::int64_t count = positions.num_elements();
        if (current_priority() > Priority::Nearby || count < fewest_elements ||
            count > cache_->budget_bytes() / screens_in_budget / group_bytes || !lies_across_last_axis(positions))
            return false;
        const std::int64_t index = positions.offset() % depth_;
        const auto [trail, makes_group] =
            follow({positions.shape(), positions.strides(), positions.offset() - index}, index);
        const std::int64_t first = index / width_ * width_;
        const ChunkCache::Key key{owner_, trail * divide_up(depth_, width_) + index / width_};
        if (!makes_group && !cache_->find(key)) return false;

        const Chunk group = cache_->get(
            key, [&] { return read_group(positions, first - index, std::min(width_, depth_ - first), stop); }, stop);
        use(ConstTensorView(group.data.get() + (index - first) * count * dtype().item_bytes(), positions.shape(),
                            dtype()));
        return true;
    }

    Chunk read_group(const Layout& positions, std::int64_t shift, std::int64_t slice_count,
                     const std::stop_token& stop) const {
        Dims sizes = positions.dims();
        Dims strides = positions.strides();
        sizes.insert(sizes.begin(), slice_count);
        strides.insert(strides.begin(), 1);
        const std::int64_t size_bytes = slice_count * positions.num_elements() * dtype().item_bytes();
        std::shared_ptr<std::byte> values = cpu_backend().allocate(size_bytes);
        file_->read_strided({sizes, strides, positions.offset() + shift},
                            TensorView(values.get(), Shape(sizes), dtype()), stop);
        return {std::move(values), size_bytes};
    }

    const std::shared_ptr<const FileSource> file_;
    const std::shared_ptr<ChunkCache> cache_;
    const std::uint64_t owner_;
    const Layout layout_ = Layout::row_major(shape());
    const std::int64_t depth_ = shape().dims().back();
    /// The slices in a group.
    const std::int64_t width_ = group_bytes / dtype().item_bytes();

    mutable std::mutex mutex_;
    /// By the place in slice 0.
    mutable std::map<Layout, Trail> trails_;
    mutable std::int64_t read_count_ = 0;
};

}  // namespace

SourcePtr keeping_neighbours(const SourcePtr& storage, std::shared_ptr<ChunkCache> cache) {
    auto file = std::dynamic_pointer_cast<const FileSource>(storage);
    const bool gains = file && cache && file->ndim() >= 3 && file->ndim() < max_rank && file->dtype().is_numeric() &&
                       file->shape().dims().back() * file->dtype().item_bytes() >= group_bytes;
    return gains ? std::make_shared<NeighbourSource>(std::move(file), std::move(cache)) : storage;
}

}  // namespace loupe
