#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/edit/edit.h"

namespace loupe {

class CellUpdate;
class EditRun;

/// An immutable list of edits to one storage, indexed by where they lie. Copies share their edits, and adding one takes
/// O(log n) time on average.
///
/// A fill of a few elements, or plain arithmetic on them, is kept as *cells*: positions and values in sorted arrays,
/// which a read goes through in nanoseconds each. Any other edit is *wide*. Calls take an ascending region, and look at
/// the edits from the index `from` on.
class EditLog {
public:
    /// The most that one edit has.
    static constexpr std::int64_t most_cells = 8;

    struct Cell {
        std::int64_t index;
        std::int64_t place;
        const std::byte* value;
        /// May be null, where the value is assigned.
        const CellUpdate* update;

        /// `data` is the start of the values that `place` counts in.
        void apply(std::byte* data, std::int64_t item_bytes) const;
    };
    /// Takes the index of an edit, and returns true to end the search.
    using Found = std::function<bool(std::int64_t)>;

    std::int64_t size() const { return size_; }
    const Edit& operator[](std::int64_t index) const;

    /// The first `count` edits.
    EditLog first(std::int64_t count) const;
    EditLog with(Edit edit) const;

    /// How many edits the two have in common before they part.
    std::int64_t common_size(const EditLog& other) const;

    /// These call `found` for edits that may touch the region, in no order, and return whether it ended the search.
    /// An edit comes once for each of its cells there.
    bool find(const Region& region, std::int64_t from, const Found& found) const;
    bool find_wide(const Region& region, std::int64_t from, const Found& found) const;
    bool touches(const Region& region, std::int64_t from) const;

    /// These give the edits that may touch the region, oldest first.
    std::vector<const Edit*> touching(const Region& region, std::int64_t from) const;
    std::vector<std::int64_t> indices_touching(const Region& region, std::int64_t from) const;
    std::vector<std::int64_t> wide_touching(const Region& region, std::int64_t from) const;

    /// The edits anywhere whose operation has yet to pass its check, oldest first. They must pass in that order.
    std::vector<std::int64_t> unchecked(std::int64_t from) const;

    /// The cells in the region, whose shape `places` has, oldest first.
    std::vector<Cell> cells_in(const Region& region, std::int64_t from, const Layout& places) const;
    /// Applies those of the edits before the index `end` to `values`, which holds the region in host memory.
    void set_cells(const Region& region, std::int64_t from, std::int64_t end, const TensorView& values) const;
    void mark_cells(const Region& region, std::int64_t from, const TensorView& mask, bool value) const;

private:
    /// The edits from `start` to `end` are the first ones of `run`, which may hold more for a longer log.
    struct Share {
        std::shared_ptr<const EditRun> run;
        std::int64_t start;
        std::int64_t end;
    };

    template <class Visit>
    bool for_each_cell(const Region& region, std::int64_t from, std::int64_t end, const Layout& places,
                       const Visit& visit) const;

    /// Oldest first. Each is several times as long as the next, so they are few.
    std::vector<Share> shares_;
    std::int64_t size_ = 0;
};

}  // namespace loupe
