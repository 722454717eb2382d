#include "core/analysis/sheet.h"

#include <atomic>

#include "core/view/view_source.h"

namespace loupe {

ViewMap as_numbers(const ViewMap& view) {
    const auto dtype = view.dtype();
    return dtype && dtype->kind() == DType::Kind::Enum ? view.reinterpreted(dtype->underlying()) : view;
}

Sheet::Sheet(std::shared_ptr<const Snapshot> snapshot, ViewMap matrix)
    : snapshot_(std::move(snapshot)),
      map_(std::move(matrix)),
      values_(snapshot_->view(map_)),
      fields_(std::make_shared<const std::vector<FieldColumn>>(field_columns(dtype()))) {
    if (map_.shape().ndim() != 2) throw_invalid("a sheet cannot show the shape " + map_.shape().to_string());
    static std::atomic<std::uint64_t> last_id = 0;
    id_ = ++last_id;
}

Region Sheet::elements_of(Region cells) const {
    if (fields_->empty() || cells[1].count == 0) return cells;
    const std::int64_t first = cells[1].start / columns_per_element();
    cells[1] = {first, cells[1].last() / columns_per_element() - first + 1, 1};
    return cells;
}

SourcePtr Sheet::placed(SourcePtr mask) const {
    const std::optional<ViewMap> elements = mask ? map_.stored_elements() : std::nullopt;
    return elements ? make_view(std::move(mask), *elements) : nullptr;
}

}  // namespace loupe
