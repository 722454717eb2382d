#pragma once

#include "core/edit/edit_log.h"
#include "core/source/extensions.h"
#include "core/source/parts.h"

namespace loupe {

/// A source with edits laid over it. They are applied in the destination, by the device that holds it.
class Overlay final : public Source, public StridedAccess, public scan::Divisible {
public:
    /// `base` holds the first `held_count` edits already.
    Overlay(SourcePtr base, EditLog edits, std::int64_t held_count)
        : base_(std::move(base)), edits_(std::move(edits)), held_count_(held_count) {}

    const Shape& shape() const override { return base_->shape(); }
    DType dtype() const override { return base_->dtype(); }
    Shape chunk_shape() const override { return base_->chunk_shape(); }
    bool reaches(Device device) const override { return base_->reaches(device); }

    const Source& base() const { return *base_; }
    const EditLog& edits() const { return edits_; }
    std::int64_t held_count() const { return held_count_; }

    /// The same base with only the first `count` edits, which are no fewer than it holds.
    Overlay before(std::int64_t count) const { return {base_, edits_.first(count), held_count_}; }
    /// That of an operand that reads an ascending region of this.
    Lineage lineage_in(const Region& region) const;

    void read_strided(const Layout& positions, const TensorView& destination,
                      const std::stop_token& stop) const override;
    bool divide(const Region& region, const Layout& places, const scan::PartVisitor& visit,
                const std::stop_token& stop) const override;

private:
    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override;
    /// Drops from the indices of edits, oldest first, those that later ones keep from showing in `region`. Returns
    /// whether the first that is left hides the base too.
    bool drop_hidden(const Region& region, std::vector<std::int64_t>& indices) const;
    /// Applies these wide edits, and the cells from index `from` on, in their order.
    void apply_with_cells(const Region& region, const std::vector<std::int64_t>& wide, std::int64_t from,
                          const TensorView& values, const std::stop_token& stop) const;

    SourcePtr base_;
    EditLog edits_;
    std::int64_t held_count_;
};

}  // namespace loupe
