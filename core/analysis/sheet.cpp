#include "core/analysis/sheet.h"

#include <atomic>

#include "core/view/view_source.h"

namespace loupe {

Sheet::Sheet(std::shared_ptr<const Snapshot> snapshot, ViewMap matrix)
    : snapshot_(std::move(snapshot)), map_(std::move(matrix)), values_(snapshot_->view(map_)) {
    if (map_.shape().ndim() != 2) throw_invalid("a sheet cannot show the shape " + map_.shape().to_string());
    static std::atomic<std::uint64_t> last_id = 0;
    id_ = ++last_id;
}

SourcePtr Sheet::placed(SourcePtr mask) const {
    const std::optional<ViewMap> elements = mask ? map_.stored_elements() : std::nullopt;
    return elements ? make_view(std::move(mask), *elements) : nullptr;
}

}  // namespace loupe
