#include "ui/panels/raw_dialog.h"

#include <QFormLayout>

#include "core/analysis/table_text.h"
#include "core/document/document.h"
#include "core/formats/raw/raw_shapes.h"
#include "core/view/expression_parser.h"
#include "core/view/plane.h"
#include "ui/canvas/thumbnail.h"
#include "ui/common/byte_size.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace loupe::ui {

struct RawDialog::Preview {
    RawLayout layout;
    QStringList shapes;
    QString problem;
    QString summary;
    QString first_values;
    std::optional<Tile> tile;
};

namespace {

constexpr QSize preview_px(360, 280);
constexpr const char* reason_gap = "   ";

QString first_values_of(const Sheet& sheet, const std::stop_token& stop) {
    constexpr std::int64_t most_values = 6;
    const Region start{{0, sheet.columns() > 1 ? 1 : std::min(sheet.rows(), most_values), 1},
                       {0, std::min(sheet.columns(), most_values), 1}};
    const Tile tile = Tile::read_values(sheet, start, stop);
    QStringList texts;
    for (std::int64_t i = 0; i < start.num_elements(); ++i) texts << text_of(glance_text(tile.value(i), 24));
    return texts.join("  ");
}

/// Of a stack, the middle slice says more than the first, which is often empty.
Sheet middle_sheet(const OpenTensor& tensor) {
    const Shape& shape = tensor.map.shape();
    const bool has_channels = shape.ndim() > 2 && shape[shape.ndim() - 1] <= 4;
    Plane plane(ViewExpression::parse(has_channels ? "x[..., 0]" : "x"), tensor.map);
    for (int axis = 0; axis < shape.ndim() - (has_channels ? 3 : 2); ++axis) plane.set_index(axis, shape[axis] / 2);
    return {tensor.draft->snapshot(), plane.matrix()};
}

}  // namespace

RawDialog::RawDialog(QWidget* parent, Services& services, std::filesystem::path path, const RawLayout& start)
    : QDialog(parent),
      services_(services),
      path_(std::move(path)),
      picture_(make_label({}, "well")),
      values_(make_label()),
      summary_(make_label({}, "muted")) {
    setWindowTitle("Open " + path_text(path_.filename()) + " as raw bytes");
    for (const DType dtype : DType::numeric()) {
        if (DType::from_name(dtype.name())) dtype_->addItem(text_of(dtype.name()));
    }
    dtype_->setCurrentText(text_of(start.dtype.name()));
    if (start.shape) shape_->setText(text_of(join(*start.shape)));
    offset_->setText(QString::number(start.offset_bytes));
    order_->set_current(start.is_fortran_order ? 1 : 0);
    endian_->set_current(start.is_big_endian ? 1 : 0);
    lay_out();

    connect(dtype_, &QComboBox::currentTextChanged, this, &RawDialog::start_preview);
    for (QLineEdit* box : {shape_, offset_}) connect(box, &QLineEdit::textChanged, this, &RawDialog::start_preview);
    for (Segments* choice : {order_, endian_}) connect(choice, &Segments::chosen, this, &RawDialog::start_preview);
    connect(suggestions_, &QListWidget::currentTextChanged, this, [this](const QString& text) {
        if (!text.isEmpty()) shape_->setText(text.section(reason_gap, 0, 0));
    });
    connect(open_, &QPushButton::clicked, this, &QDialog::accept);
    start_preview();
}

void RawDialog::lay_out() {
    dtype_->setObjectName("dtype");
    dtype_->setAccessibleName("Type");
    shape_->setAccessibleName("Shape");
    offset_->setAccessibleName("Offset in bytes");
    suggestions_->setAccessibleName("Shapes that fit");
    dtype_->setMaxVisibleItems(24);
    dtype_->setMinimumHeight(30);
    shape_->setObjectName("shape");
    shape_->setPlaceholderText("480, 640, -1");
    offset_->setObjectName("offset");
    summary_->setObjectName("summary");
    summary_->setWordWrap(true);
    summary_->setAlignment(Qt::AlignTop);
    summary_->setFixedSize(preview_px.width(), 54);
    values_->setObjectName("values");
    values_->setFixedWidth(preview_px.width());
    picture_->setFixedSize(preview_px);
    picture_->setAlignment(Qt::AlignCenter);
    picture_->setAccessibleName("Preview");
    set_look(suggestions_, "choices");
    suggestions_->setMinimumWidth(300);
    suggestions_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    for (QWidget* part : std::initializer_list<QWidget*>{dtype_, shape_, offset_, suggestions_, values_})
        part->setFont(number_font());

    auto* form = make_layout<QFormLayout>(nullptr, {}, 10);
    form->addRow("&Type", dtype_);
    form->addRow("&Shape", shape_);
    form->addRow("These &fit", suggestions_);
    form->addRow("Offset in &bytes", offset_);
    form->addRow("Order", order_);
    form->addRow("Byte order", endian_);
    auto* shown = make_layout<QVBoxLayout>(nullptr, {}, 8);
    for (QWidget* part : {picture_, values_, summary_}) shown->addWidget(part);
    auto* halves = make_layout<QHBoxLayout>(nullptr, {}, 20);
    halves->addLayout(form);
    halves->addLayout(shown);

    auto* layout = make_layout<QVBoxLayout>(this, {18, 18, 18, 16}, 10);
    layout->addLayout(halves);
    layout->addLayout(make_dialog_buttons(this, open_));
    shape_->setFocus();
}

RawLayout RawDialog::typed_layout() const {
    RawLayout layout{.dtype = DType::parse(dtype_->currentText().toStdString()),
                     .is_fortran_order = order_->current() == 1,
                     .is_big_endian = endian_->current() == 1};
    if (!shape_->text().trimmed().isEmpty()) {
        const Dims sizes = parse_sizes(shape_->text());
        layout.shape.emplace(sizes.begin(), sizes.end());
    }
    if (!offset_->text().trimmed().isEmpty())
        layout.offset_bytes = Scalar::parse(offset_->text().trimmed().toStdString(), DType::Int64).to<std::int64_t>();
    return layout;
}

void RawDialog::start_preview() {
    const auto read = [path = path_, cache = services_.chunks](const RawLayout& layout, const std::stop_token& stop) {
        Preview preview{layout};
        const std::int64_t file_bytes = File::open(path)->size_bytes();
        for (const auto& suggestion : suggest_raw_shapes(file_bytes, layout.dtype, layout.offset_bytes,
                                                         path_text(path.filename()).toStdString()))
            preview.shapes << text_of(join(suggestion.shape.dims())).leftJustified(13) + reason_gap +
                                  text_of(suggestion.reason);
        try {
            const OpenTensor tensor = Document::open(path, OpenOptions{.cache = cache, .raw = layout})->open_tensor("");
            const double left_bytes =
                static_cast<double>(file_bytes - layout.offset_bytes) - byte_size(tensor.map.shape(), layout.dtype);
            preview.summary =
                shape_text(tensor.map.shape()) + " " + dtype_text(layout.dtype) +
                (left_bytes > 0 ? ", which leaves " + size_text(left_bytes) + " over" : " fills the file exactly");
            if (tensor.map.shape().num_elements() == 0) return preview;
            const Sheet sheet = middle_sheet(tensor);
            preview.first_values = first_values_of(Sheet(sheet.snapshot(), Plane({}, tensor.map).matrix()), stop);
            preview.tile = Tile::read(sheet, thumbnail_region(sheet, preview_px), stop);
        } catch (const Error& error) {
            preview.problem = error.what();
        }
        return preview;
    };
    try {
        chosen_ = typed_layout();
        open_->setEnabled(true);
        previewing_ = services_.background.run(
            Priority::Request, [read, layout = chosen_](Progress& progress) { return read(layout, progress.stop()); },
            [this](const Preview& preview) { show_preview(preview); },
            [this](const Error& error) { show_problem(error.what()); });
    } catch (const Error& error) {
        previewing_ = {};
        show_problem(error.what());
    }
}

void RawDialog::show_preview(const Preview& preview) {
    QStringList listed;
    for (int row = 0; row < suggestions_->count(); ++row) listed << suggestions_->item(row)->text();
    if (listed != preview.shapes) {
        const QSignalBlocker quiet(suggestions_);
        suggestions_->clear();
        suggestions_->addItems(preview.shapes);
    }
    // The likeliest shape is the first guess.
    if (!std::exchange(has_guessed_, true) && shape_->text().isEmpty() && suggestions_->count() > 0) {
        suggestions_->setCurrentRow(0);
        return shape_->selectAll();
    }
    if (!preview.problem.isEmpty()) return show_problem(preview.problem);
    summary_->setText(preview.summary);
    set_invalid(summary_, false);
    values_->setText(values_->fontMetrics().elidedText(preview.first_values, Qt::ElideRight, values_->width()));
    picture_->clear();
    if (!preview.tile) return;
    const ValueRange range = preview.tile->range.value_or(ValueRange()).with_spread();
    const QImage image =
        thumbnail_image(*preview.tile, ColorScale({.low = range.low, .high = range.high, .use = ColorUse::Map}));
    const Region& samples = preview.tile->region;
    const QSizeF cells(static_cast<double>(samples[1].count * samples[1].step),
                       static_cast<double>(samples[0].count * samples[0].step));
    const QSize size = cells.scaled(preview_px, Qt::KeepAspectRatio).toSize().expandedTo({24, 24});
    picture_->setPixmap(QPixmap::fromImage(image.scaled(size)));
}

void RawDialog::show_problem(const QString& message) {
    summary_->setText(QString(message).remove(path_text(path_) + ": "));
    set_invalid(summary_, true);
    values_->clear();
    picture_->clear();
    open_->setEnabled(false);
}

}  // namespace loupe::ui
