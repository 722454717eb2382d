#include "ui/window/tensor_page.h"

#include <QKeyEvent>
#include <QPointer>
#include <QRegularExpression>

#include "core/view/expression_parser.h"
#include "core/view/reshape_suggestions.h"
#include "ui/canvas/canvas_mouse.h"
#include "ui/canvas/minimap.h"
#include "ui/charts/lines_view.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/panels/axis_bar.h"

namespace loupe::ui {
namespace {

QStringList shapes_starting_with(const Shape& shape, const std::string& typed) {
    constexpr std::size_t most = 7;
    QStringList texts;
    try {
        for (const Dims& dims : suggest_shapes(shape, parse_sizes(text_of(typed)), most)) texts << text_of(join(dims));
    } catch (const Error&) {
        return {};  // Half-typed text has no suggestions; Enter says what is wrong with it.
    }
    return texts;
}

std::pair<double, double> parse_range(const std::string& text) {
    const QStringList ends = text_of(text).split(QRegularExpression(R"([\s,;:()\[\]]+)"), Qt::SkipEmptyParts);
    if (ends.size() != 2) throw_invalid("a range is two numbers, such as -0.5, 0.5");
    const auto number = [](const QString& end) {
        return Scalar::parse(end.toStdString(), DType::Float64).to<double>();
    };
    return {number(ends[0]), number(ends[1])};
}

}  // namespace

TensorPage::TensorPage(Services& services, std::unique_ptr<TabModel> model)
    : services_(services),
      model_(std::move(model)),
      presentation_(*model_),
      coloring_(services, *model_),
      content_(make_panel("well")),
      expression_(new ExpressionBar(*model_)),
      canvas_(new Canvas(services, *model_, presentation_, coloring_)),
      editor_(new CellEditor(services, *model_, *canvas_)),
      keys_(new CanvasKeys(*model_, *canvas_, *editor_)) {
    new CanvasMouse(*model_, *canvas_, *editor_);
    (new Minimap(services, *model_, coloring_, *canvas_))->stackUnder(editor_);
    set_look(canvas_, "well");
    auto* axes = new AxisBar(*model_, presentation_, [this] {
        // Playing waits while a value is typed, or it would land in another slice.
        return is_painted() && !editor_->isVisible() && (prompt_ == nullptr || !prompt_->isVisible());
    });

    auto* controls = make_layout<QVBoxLayout>(controls_, {10, 10, 10, 6}, 8);
    controls->addWidget(expression_);
    controls->addWidget(axes);
    controls->addWidget(caveat_);
    auto* layout = make_layout<QVBoxLayout>(content_.get(), {}, 0);
    layout->addWidget(controls_);
    layout->addLayout(stage_, 1);
    place_picture(0);
    stage_->setRowStretch(1, 1);
    pictures_->addWidget(canvas_);
    make_layout<QVBoxLayout>(this, {}, 0)->addWidget(content_.get());
    setFocusProxy(canvas_);

    connect(expression_, &ExpressionBar::finished, this, qOverload<>(&QWidget::setFocus));
    connect(expression_, &ExpressionBar::mode_chosen, this, [this](Mode chosen) {
        show_mode(chosen);
        setFocus();
    });
    connect(&presentation_, &Presentation::changed, this, &TensorPage::follow_mode);
    connect(canvas_, &Canvas::moved, this, [this] {
        if (mode() == Mode::Values || mode() == Mode::HeatMap)
            presentation_.set_mode(canvas_->camera().shows_numbers() ? Mode::Values : Mode::HeatMap);
    });
    connect(canvas_, &Canvas::painted, this, &TensorPage::painted);
    connect(canvas_, &Canvas::read_failed, this, &TensorPage::failed);
    connect(editor_, &CellEditor::failed, this, &TensorPage::failed);
    connect(editor_, &CellEditor::refused, this, &TensorPage::refused);
    connect(model_.get(), &TabModel::plane_changed, this, &TensorPage::show_caveat);
    connect(axes, &AxisBar::failed, this, &TensorPage::failed);
    connect(axes, &AxisBar::finished, this, qOverload<>(&QWidget::setFocus));
    connect(axes, &AxisBar::reshape_requested, this, &TensorPage::ask_reshape);
}

TensorPage::~TensorPage() = default;

QAbstractScrollArea* TensorPage::picture() const {
    return static_cast<QAbstractScrollArea*>(pictures_->currentWidget());
}

bool TensorPage::is_painted() const {
    if (picture() == canvas_) return canvas_->is_painted();
    return picture() == tiles_ ? tiles_->is_painted() : lines_->is_painted();
}

void TensorPage::lie_in(TensorPage& host) {
    host_ = &host;
    controls_->hide();
}

void TensorPage::place_picture(int column) {
    stage_->removeItem(pictures_);
    stage_->addLayout(pictures_, 1, column);
}

void TensorPage::show_mode(Mode mode) {
    if (mode == Mode::Values || !model_->is_drawable()) return canvas_->show_numbers();
    if (!editor_->commit()) return expression_->show_mode(presentation_.mode());
    if (mode == Mode::HeatMap || mode == Mode::Image) canvas_->show_whole();
    presentation_.set_mode(mode);
}

void TensorPage::look_as(const TensorPage& other) {
    model_->select(other.model_->selection());
    canvas_->look_as(*other.canvas_);
    presentation_.look_as(other.presentation_);
    coloring_.choose(other.coloring_.choices());
}

void TensorPage::zoom_by(double factor) {
    if (picture() == canvas_) return canvas_->zoom_by(factor);
    picture() == tiles_ ? tiles_->zoom_by(factor) : lines_->zoom_by(factor);
}

void TensorPage::keyPressEvent(QKeyEvent* event) {
    if (picture() == canvas_ || !picture()->hasFocus() || !keys_->edit(*event)) event->ignore();
}

void TensorPage::set_remedies(std::function<Offers()> remedies) {
    remedies_ = std::move(remedies);
    show_caveat();
}

void TensorPage::show_caveat() {
    constexpr std::size_t most_guesses = 3;
    const OpenTensor& tensor = model_->tensor();
    if (!tensor.warning.empty()) return caveat_->tell(text_of(tensor.warning), remedies_ ? remedies_() : Offers());
    if (tensor.dtype_guesses.empty() || model_->sheet()->dtype() != tensor.map.dtype()) return caveat_->tell({});
    Offers offers;
    for (const DType dtype :
         std::span(tensor.dtype_guesses).first(std::min(tensor.dtype_guesses.size(), most_guesses))) {
        offers.push_back({text_of(dtype.name()), [open = QPointer(this), dtype] {
                              if (!open) return;
                              open->model_->set_expression("x.view(" + dtype_argument(dtype) + ")");
                              open->show_mode(open->presentation_.suited_mode());
                          }});
    }
    caveat_->tell("The file does not say what these bytes are. View them as:", offers);
}

void TensorPage::follow_mode() {
    expression_->show_mode(mode());
    const bool had_focus = picture()->hasFocus();
    pictures_->setCurrentWidget(picture_for(mode()));
    setFocusProxy(picture());
    if (had_focus) setFocus();
}

QWidget* TensorPage::picture_for(Mode mode) {
    if (mode == Mode::Lines && lines_ == nullptr) {
        pictures_->addWidget(lines_ = new LinesView(services_, *model_, presentation_));
        connect(lines_, &LinesView::painted, this, &TensorPage::painted);
        connect(lines_, &LinesView::opened, this, [this] { show_mode(Mode::Values); });
        emit picture_added(lines_);
    }
    if (mode == Mode::Tiles && tiles_ == nullptr) {
        pictures_->addWidget(tiles_ = new TileGrid(services_, *model_, presentation_, coloring_));
        set_look(tiles_, "well");
        connect(tiles_, &TileGrid::painted, this, &TensorPage::painted);
        connect(tiles_, &TileGrid::read_failed, this, &TensorPage::failed);
        connect(tiles_, &TileGrid::opened, this, [this] {
            const bool is_tiny = model_->sheet()->rows() <= 16 && model_->sheet()->columns() <= 16;
            show_mode(is_tiny ? Mode::Values : presentation_.channel_axis() ? Mode::Image : Mode::HeatMap);
        });
        emit picture_added(tiles_);
    }
    if (mode == Mode::Lines) return lines_;
    return mode == Mode::Tiles ? static_cast<QWidget*>(tiles_) : canvas_;
}

void TensorPage::ask_go_to() {
    ask({.title = "Go to an index of the view (" + shape_text(model_->plane().map().shape()) + ")",
         .text = text_of(join(model_->cursor_in_view())),
         .accept = [this](const std::string& text) {
             model_->go_to(parse_integers(text));
             if (mode() != Mode::Values) show_mode(Mode::Values);
         }});
}

void TensorPage::ask_reshape() {
    const Shape shape = model_->plane().stack_map().shape();
    ask({.title = "Reshape " + counted(shape.num_elements(), "element") + "; one size can be -1",
         .text = text_of(join(shape.dims())),
         .accept = [this](const std::string& text) { model_->reshape(parse_sizes(text_of(text))); },
         .suggest = [shape](const std::string& typed) { return shapes_starting_with(shape, typed); }});
}

void TensorPage::ask_fill() {
    ask({.title = "Fill the " + shape_text(model_->selection().region().shape()) +
                  " selected cells with a value, or calculate: *= 0.5, += 1",
         .accept = [this](const std::string& text) { model_->fill(model_->selection().region(), text); }});
}

void TensorPage::ask_statement() {
    const std::string target = model_->has_cells() ? model_->selected_cells().view().to_string() : "x";
    ask({.title = "A statement in NumPy's words: x[0] *= 2, x[isnan(x)] = 0, x[:, 1] = load('b.npy')",
         .text = text_of(target == "x" ? "x[...]" : target) + " ",
         .accept = [this](const std::string& text) { model_->apply(text); },
         .is_begun = true});
}

void TensorPage::ask_color_range() {
    const ColorScale& scale = coloring_.scale();
    const int digits = digits_for(scale.high(), (scale.high() - scale.low()) / 100);
    ask({.title = "The values at the two ends of the colour scale",
         .text = number_text(scale.low(), digits) + ", " + number_text(scale.high(), digits),
         .accept = [this](const std::string& text) {
             const auto [low, high] = parse_range(text);
             coloring_.set_range(low, high);
         }});
}

void TensorPage::ask(Prompt::Question question) {
    if (prompt_ == nullptr) {
        prompt_ = new Prompt(content_.get());
        connect(prompt_, &Prompt::finished, this, qOverload<>(&QWidget::setFocus));
    }
    prompt_->ask(std::move(question), picture()->geometry().adjusted(0, 34, 0, 0));
}

}  // namespace loupe::ui
