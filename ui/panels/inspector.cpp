#include "ui/panels/inspector.h"

#include <algorithm>

#include "core/analysis/tile.h"
#include "ui/common/byte_size.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace loupe::ui {
namespace {

using Rows = std::vector<PropertyList::Row>;

constexpr std::size_t most_attributes = 200;

Rows place_rows(TabModel& model) {
    Rows rows{{"In view", index_text(model.cursor_in_view())}};
    const auto index = model.cursor_in_tensor();
    if (index) rows.push_back({"In file", index_text(*index)});
    AxisLabels& labels = model.labels();
    for (int axis = 0; index && axis < std::ssize(*index); ++axis) {
        if (!labels.has_coordinates(axis)) continue;
        const QString value = text_of(labels.coordinate(axis, (*index)[axis])) + " " + labels.units(axis);
        rows.push_back(
            {labels.name(axis).isEmpty() ? QString("Axis %1").arg(axis) : labels.name(axis), value.trimmed()});
    }
    if (const FieldColumn* field = model.sheet()->field_at(model.selection().cursor.column))
        rows.push_back({"Field", text_of(field->label) + ", " + dtype_text(field->dtype)});
    return rows;
}

Rows with_value(Rows rows, const Tile& cell) {
    if (cell.state(0) == CellState::Unreadable) {
        rows.push_back({"Unreadable", text_of(cell.error)});
        return rows;
    }
    rows.push_back({"Value", text_of(cell.value(0).to_string())});
    if (const std::string bits = cell.value(0).to_bit_string(); !bits.empty()) rows.push_back({"Bits", text_of(bits)});
    if (cell.state(0) == CellState::Unsaved) rows.push_back({"State", "edited, not saved"});
    if (cell.state(0) == CellState::Unwritten) rows.push_back({"State", "never written"});
    return rows;
}

Rows attribute_rows(const std::vector<Attribute>& attributes) {
    Rows rows;
    for (const Attribute& attribute : std::span(attributes).first(std::min(attributes.size(), most_attributes))) {
        rows.push_back({text_of(attribute.name), text_of(attribute.value)});
    }
    if (attributes.size() > rows.size())
        rows.push_back({"…", count_text(std::ssize(attributes) - std::ssize(rows)) + " more"});
    return rows;
}

}  // namespace

Inspector::Inspector(Services& services)
    : background_(services.background),
      statistics_(new StatisticsPanel(services)),
      histogram_(new HistogramPanel(statistics_->feed())) {
    auto* content = new QWidget;
    auto* layout = make_layout<QVBoxLayout>(content, {}, 0);
    layout->addWidget(statistics_);
    layout->addWidget(histogram_);
    for (PropertyList* list : {cell_, tensor_, attributes_, group_attributes_, file_attributes_})
        layout->addWidget(list);
    layout->addStretch(1);
    setWidget(content);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFocusPolicy(Qt::NoFocus);

    patience_.setSingleShot(true);
    patience_.setInterval(100);
    connect(&patience_, &QTimer::timeout, this, [this] {
        if (!model_ || !model_->has_cells()) return;
        Rows rows = place_rows(*model_);
        rows.insert(rows.end(), {{"Value", "…"}, {"Bits", "…"}});
        cell_->set_rows(std::move(rows));
    });
}

void Inspector::add_section(QWidget* section) {
    static_cast<QBoxLayout*>(widget()->layout())->insertWidget(0, section);
}

void Inspector::set_tab(TabModel* model, Presentation* presentation, Coloring* coloring) {
    statistics_->set_tab(model, presentation);
    histogram_->set_coloring(coloring);
    if (model_) model_->disconnect(this);
    if (model_) model_->labels().disconnect(this);
    model_ = model;
    if (model != nullptr) {
        connect(model, &TabModel::selection_changed, this, &Inspector::show_cell);
        connect(model, &TabModel::sheet_changed, this, &Inspector::show_cell);
        connect(model, &TabModel::plane_changed, this, &Inspector::show_cell);
        connect(&model->labels(), &AxisLabels::changed, this, &Inspector::show_cell);
    }
    show_cell();
    show_tensor();
}

void Inspector::show_cell() {
    reading_cell_ = {};
    if (!model_ || !model_->has_cells()) return cell_->set_rows({});
    if (!patience_.isActive()) patience_.start();
    const Region region = Region::element({model_->selection().cursor.row, model_->selection().cursor.column});
    const auto show = [this](Rows rows) {
        patience_.stop();
        cell_->set_rows(std::move(rows));
    };
    const Rows place = place_rows(*model_);
    reading_cell_ = background_.run(
        Priority::Request,
        [place, sheet = model_->sheet(), region, facts = model_->tensor().cell_facts,
         position = model_->cursor_in_storage()](Progress& progress) {
            const Tile cell = Tile::read(*sheet, region, progress.stop());
            Rows rows = with_value(place, cell);
            if (facts && position && cell.state(0) == CellState::Stored)
                std::ranges::move(attribute_rows(facts(*position)), std::back_inserter(rows));
            return rows;
        },
        show,
        [show, place, sheet = model_->sheet(), region](const Error& error) {
            show(with_value(place, Tile::unreadable(*sheet, region, error)));
        });
}

void Inspector::show_tensor() {
    reading_attributes_ = {};
    reading_group_attributes_ = {};
    reading_file_attributes_ = {};
    if (!model_) {
        for (PropertyList* list : {tensor_, attributes_, group_attributes_, file_attributes_}) list->set_rows({});
        return;
    }
    const OpenTensor& tensor = model_->tensor();
    const loupe::Shape& shape = tensor.map.shape();
    const DType dtype = model_->tensor_source()->dtype();
    Rows rows{{"Shape", shape_text(shape)}};
    if (shape.ndim() > 0) rows.push_back({"Strides", text_of(join(tensor.map.stages().front().strides()))});
    rows.insert(rows.end(), {{"Type", text_of(dtype.name())},
                             {"Elements", count_text(shape.num_elements())},
                             {"Size", size_text(byte_size(shape, dtype))},
                             {"Storage", text_of(tensor.storage_text)}});
    if (!tensor.read_only_reason.empty()) rows.push_back({"Read-only", text_of(tensor.read_only_reason)});
    tensor_->set_rows(std::move(rows));

    attributes_->set_rows({});
    if (!tensor.name.empty()) load_attributes(attributes_, reading_attributes_, tensor.name);
    group_attributes_->set_rows({});
    if (const std::size_t slash = tensor.name.rfind('/'); slash != std::string::npos && slash > 0)
        load_attributes(group_attributes_, reading_group_attributes_, tensor.name.substr(0, slash));
    load_attributes(file_attributes_, reading_file_attributes_, "");
}

void Inspector::load_attributes(PropertyList* list, Job& job, const std::string& name) {
    job = background_.run(
        Priority::Request,
        [container = model_->document()->container(), name](Progress&) {
            return attribute_rows(container->attributes(name));
        },
        [list](Rows rows) { list->set_rows(std::move(rows)); },
        [list](const Error& error) {
            // In a format without groups, a slash is just a part of a name.
            list->set_rows(error.kind() == ErrorKind::NotFound ? Rows() : Rows{{"Unreadable", error.what()}});
        });
}

}  // namespace loupe::ui
