#pragma once

#include <memory>

#include "core/edit/overlay.h"
#include "core/edit/residence.h"

namespace loupe {

/// A storage with its edits at one moment. It never changes, so any thread may read it.
/// Reads run on the GPU while the storage has a copy there, and give the same bytes.
class Snapshot final : public Source,
                       public StridedAccess,
                       public SparseStorage,
                       public scan::Divisible,
                       public std::enable_shared_from_this<Snapshot> {
public:
    /// `original` has none of the edits, and `saved` has those of `saved_edits`.
    Snapshot(SourcePtr original, EditLog edits, SourcePtr saved, EditLog saved_edits,
             std::shared_ptr<Residence> residence);

    const Shape& shape() const override { return host_->shape(); }
    DType dtype() const override { return host_->dtype(); }
    Shape chunk_shape() const override { return host_->chunk_shape(); }

    void read_strided(const Layout& positions, const TensorView& destination,
                      const std::stop_token& stop) const override;
    SourcePtr unwritten_mask() const override;
    bool divide(const Region& region, const Layout& places, const scan::PartVisitor& visit,
                const std::stop_token& stop) const override;

    /// As `make_view` of this, but a GPU gathers even a lazy reshape whole, for one transfer.
    SourcePtr view(const ViewMap& map) const;

    /// The same values, never from a GPU.
    const std::shared_ptr<const Overlay>& on_host() const { return host_; }

    /// Throws InvalidArgument, naming the step, the index and the value, if an unsaved step has a result or an operand
    /// that the dtype cannot hold. Until then such an integer reads as it was, such a float as it rounds, and such an
    /// operand throws when it is read. A step is read through only until it has passed once, and fills never are.
    void check(Progress& progress) const;
    /// Whether `check` has anything left to read. This does no I/O.
    bool needs_check() const;

    const EditLog& edits() const { return host_->edits(); }
    /// Whether a saved edit was undone, so that this reads the storage that the draft started on.
    bool reads_original() const { return common_size_ < saved_edits_.size(); }

    /// The steps between the saved file and this: edits that it lacks, and saved ones that were undone.
    std::int64_t unsaved_count() const { return edits().size() + saved_edits_.size() - 2 * common_size_; }
    /// Whether an ascending region may differ from the saved file.
    bool touches(const Region& region) const;
    /// A bool source of this shape, true where an unsaved step lies; null if there is none.
    SourcePtr unsaved_mask() const;

private:
    class View;

    void do_read(const Region& region, const TensorView& destination, const std::stop_token& stop) const override;

    EditLog saved_edits_;
    std::int64_t common_size_;
    /// The values as the CPU reads them.
    std::shared_ptr<const Overlay> host_;
    std::shared_ptr<Residence> residence_;
};

}  // namespace loupe
