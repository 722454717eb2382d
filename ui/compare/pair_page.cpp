#include "ui/compare/pair_page.h"

#include <QApplication>
#include <QKeyEvent>

#include "core/compare/difference.h"
#include "ui/common/text.h"
#include "ui/models/places.h"

namespace loupe::ui {
namespace {

PictureLink::Picture linked_picture_of(TensorPage& page) {
    return {page.model(), page.presentation(), page.coloring(), page.canvas()};
}

std::size_t color_slot_of(Lens lens) {
    return lens == Lens::Flip ? 0 : static_cast<std::size_t>(lens);
}

}  // namespace

PairPage::PairPage(Services& services, Editing& editing, std::shared_ptr<Comparison> comparison,
                   std::shared_ptr<const OpenPair> pair)
    : TensorPage(services, std::make_unique<TabModel>(services.background, editing, pair->document,
                                                      pair->tensor(Lens::SideBySide), ViewExpression())),
      background_(services.background),
      comparison_(std::move(comparison)),
      pair_(std::move(pair)),
      position_(comparison_->list()->find(pair_->pair.a.value().name)),
      bar_(new PairBar(*comparison_)),
      side_b_(new TensorPage(services, std::make_unique<TabModel>(services.background, editing, pair_->document,
                                                                  pair_->tensor_b, ViewExpression()))),
      link_(linked_picture_of(*this), linked_picture_of(*side_b_)),
      search_(services.background, services.scans) {
    // A mean would hide a single mismatch in a large tensor.
    for (const Lens lens : {Lens::Difference, Lens::Relative})
        colors_[color_slot_of(lens)].pooling = Pooling::Magnitude;
    colors_[color_slot_of(Lens::Mask)] = {.pooling = Pooling::Maximum, .rule = RangeRule::ByHand, .low = 0, .high = 1};
    for (SideCaption* caption : captions_) {
        caption->setContentsMargins(10, 0, 0, 0);
        caption->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    }
    side_b_->lie_in(*this);
    side_b_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    side_b_->canvas().setAccessibleName("Values of B");
    controls().insertWidget(0, bar_);
    stage().setSpacing(0);
    comparison_->set_watched(pair_->pair.a.value().name);
    connect_parts();
    arrange();
    link_.set_linked(true);
}

PairPage::~PairPage() {
    qApp->disconnect(this);
    // It uses the comparison, which as a member would go first.
    delete bar_;
    background_.release(std::move(pair_));
}

void PairPage::connect_parts() {
    connect(this, &TensorPage::picture_added, this, [this](QWidget* view) { link_.add_view(0, view); });
    connect(side_b_, &TensorPage::picture_added, this, [this](QWidget* view) { link_.add_view(1, view); });
    connect(qApp, &QApplication::focusChanged, this,
            [this](const QWidget* /*before*/, const QWidget* focused) { follow_focus(focused); });
    connect(bar_, &PairBar::lens_chosen, this, [this](Lens lens) {
        show_lens(lens);
        setFocus();
    });
    connect(bar_, &PairBar::worst_requested, this, &PairPage::go_to_worst);
    connect(bar_, &PairBar::step_requested, this, &PairPage::step_to_mismatch);
    connect(&bar_->tolerance(), &ToleranceBar::finished, this, qOverload<>(&QWidget::setFocus));
    connect(&bar_->tolerance(), &ToleranceBar::failed, this, &TensorPage::failed);
    connect(comparison_.get(), &Comparison::listed, this, &PairPage::reopen);
    connect(comparison_.get(), &Comparison::changed, this, [this] {
        if (wants_worst_ && figures() != nullptr) go_to_worst();
    });
    connect(comparison_.get(), &Comparison::outdated, this, [this] {
        if (isVisible()) comparison_->catch_up();
    });
    connect(&presentation(), &Presentation::changed, this, &PairPage::restack);
    connect(&model(), &TabModel::selection_changed, this, [this] { wants_worst_ = false; });
}

const compare::Figures* PairPage::figures() const {
    if (!position_ || comparison_->state() == Comparison::State::Listing) return nullptr;
    const auto& outcome = comparison_->results().of(*position_);
    return outcome && outcome->figures ? &*outcome->figures : nullptr;
}

void PairPage::show_lens(Lens lens) {
    if (lens == lens_ || !pair_->has(lens)) return bar_->show_lens(lens_, *pair_);
    const Lens before = std::exchange(lens_, lens);
    is_flipped_ = false;
    has_focus_in_b_ = false;
    if (side_b_->isAncestorOf(window()->focusWidget())) setFocus();
    const bool has_other_values = color_slot_of(before) != color_slot_of(lens);
    if (has_other_values) {
        link_.set_linked(false);
        colors_[color_slot_of(before)] = coloring().choices();
        coloring().choose(colors_[color_slot_of(lens)]);
        model().rebind(pair_->document, pair_->tensor(lens));
        canvas().forget_ranges();
    }
    arrange();
    if (has_other_values) link_.set_linked(shows_sides());
    emit part_changed();
}

void PairPage::set_flipped(bool is_flipped) {
    if (is_flipped && !shows_sides()) show_lens(Lens::Flip);
    if (std::exchange(is_flipped_, is_flipped) == is_flipped) return;
    arrange();
    if (lens_ == Lens::Flip) emit part_changed();
}

QString PairPage::name_in_use() const {
    constexpr std::array names{"A", "A", "A − B", "|A − B| / |B|", "Mask"};
    return uses_b() ? "B" : names.at(static_cast<std::size_t>(lens_));
}

void PairPage::go_to(const Dims& index) {
    model().go_to_tensor_index(index);
    show_mode(Mode::Values);
    canvas().center_on(model().selection().cursor);
}

void PairPage::go_to_worst() {
    const compare::Figures* known = figures();
    wants_worst_ = known == nullptr;
    if (known == nullptr) return emit news("The worst mismatch is not known yet");
    if (!known->worst_mismatch) return emit news("There is no mismatch");
    go_to(*known->worst_mismatch);
}

void PairPage::step_to_mismatch(bool backward) {
    const compare::Figures* known = figures();
    if (pair_->a->shape().num_elements() == 0 || (known != nullptr && known->mismatches == 0))
        return emit news("There is no mismatch");
    const Dims from = model().cursor_in_tensor().value_or(Dims(pair_->a->shape().dims().size()));
    search_.start(
        "Looking for a mismatch", Priority::Scan,
        [pair = pair_, from, backward](Progress& progress) {
            return compare::next_mismatch(pair->a, pair->b, pair->tolerance, from, backward, progress);
        },
        [this, from](const std::optional<Dims>& found) {
            if (!found) return emit news("There is no mismatch");
            if (found == from) emit news("This is the only mismatch");
            model().go_to_tensor_index(*found);
            show_mode(Mode::Values);
        },
        [this](const Error& error) {
            if (error.kind() != ErrorKind::Cancelled) emit failed(error.what());
        });
}

QString PairPage::title() const {
    return "Δ " + comparison_->name_of(pair_->pair);
}

QString PairPage::address() const {
    const auto line = [](const Document& file, const Entry& entry) {
        return place_text(file) + (entry.name.empty() ? "" : "::" + text_of(entry.name));
    };
    return "A: " + line(*comparison_->plan().a, pair_->pair.a.value()) +
           "\nB: " + line(*comparison_->plan().b, pair_->pair.b.value());
}

bool PairPage::is_painted() const {
    // A picture that is covered does not paint.
    if (lens_ == Lens::Flip && is_flipped_) return side_b_->is_painted();
    return TensorPage::is_painted() && (lens_ != Lens::SideBySide || side_b_->is_painted());
}

void PairPage::keyPressEvent(QKeyEvent* event) {
    if (event->key() != Qt::Key_Space || event->modifiers() != Qt::NoModifier) return TensorPage::keyPressEvent(event);
    if (std::exchange(is_holding_key_, true)) return;
    set_flipped(!is_flipped_);
}

void PairPage::keyReleaseEvent(QKeyEvent* event) {
    if (event->key() != Qt::Key_Space || !is_holding_key_) return event->ignore();
    if (event->isAutoRepeat()) return;
    is_holding_key_ = false;
    if (shows_sides()) set_flipped(!is_flipped_);
}

void PairPage::follow_focus(const QWidget* focused) {
    // The key will come up elsewhere.
    if (!isAncestorOf(focused) && std::exchange(is_holding_key_, false)) set_flipped(false);
    const bool is_in_b = side_b_->isAncestorOf(focused);
    if (!is_in_b && focused != picture()) return;
    if (std::exchange(has_focus_in_b_, is_in_b) == is_in_b || lens_ != Lens::SideBySide) return;
    show_captions();
    emit part_changed();
}

void PairPage::reopen() {
    reopening_ = {};
    search_.stop();
    const bool is_swapped = !comparison_->list()->find(pair_->pair.a.value().name);
    position_ = comparison_->list()->find((is_swapped ? pair_->pair.b : pair_->pair.a).value().name);
    if (!position_) return emit lost();
    reopening_ = background_.run(
        Priority::Request,
        [plan = comparison_->plan(), list = comparison_->list(), position = *position_](Progress&) {
            return OpenPair::of(plan, *list, position);
        },
        [this](std::shared_ptr<const OpenPair> pair) { take_pair(std::move(pair)); },
        [this](const Error&) { emit lost(); });  // The table tells why.
}

void PairPage::take_pair(std::shared_ptr<const OpenPair> pair) {
    if (!pair->has(lens_)) show_lens(Lens::SideBySide);
    background_.release(std::exchange(pair_, std::move(pair)));
    comparison_->set_watched(pair_->pair.a.value().name);
    link_.set_linked(false);
    model().rebind(pair_->document, pair_->tensor(lens_));
    side_b_->model().rebind(pair_->document, pair_->tensor_b);
    link_.set_linked(shows_sides());
    arrange();
    emit reopened();
    emit part_changed();
}

/// To flip, the two pictures lie on each other, so that both are loaded and neither moves.
void PairPage::arrange() {
    const bool is_split = lens_ == Lens::SideBySide;
    const int column_a = is_split && is_flipped_ ? 1 : 0;
    const int column_b = is_split && !is_flipped_ ? 1 : 0;
    place_picture(column_a);
    for (QWidget* part : std::initializer_list<QWidget*>{side_b_, captions_[0], captions_[1]})
        stage().removeWidget(part);
    stage().addWidget(captions_[0], 0, column_a);
    stage().addWidget(captions_[1], 0, column_b);
    stage().addWidget(side_b_, 1, column_b);
    stage().setColumnStretch(0, 1);
    stage().setColumnStretch(1, is_split ? 1 : 0);
    side_b_->setVisible(shows_sides());
    restack();
    captions_[0]->setVisible(is_split || !is_flipped_);
    captions_[1]->setVisible(is_split || is_flipped_);
    stage().activate();
    bar_->show_lens(lens_, *pair_);
    show_captions();
}

void PairPage::restack() {
    const bool shows_b = lens_ == Lens::Flip && is_flipped_;
    shows_b ? side_b_->raise() : side_b_->lower();
}

void PairPage::show_captions() {
    const compare::Pair& pair = pair_->pair;
    const auto remark_on = [&](const Entry& entry, const std::string& view, const Source& values) {
        const bool is_named = pair.a.value().name != pair.b.value().name;
        QStringList parts{dtype_text(values.dtype()), text_of(view), is_named ? text_of(entry.name) : QString()};
        if (lens_ == Lens::Flip && !is_flipped_) parts << "hold Space for B";
        parts.removeAll(QString());
        return parts.join("  ·  ");
    };
    const QString name_a = comparison_->side_name(false);
    const QString name_b = comparison_->side_name(true);
    canvas().setAccessibleName("Values of " + (shows_sides() ? "A" : name_in_use()));
    if (!shows_sides()) return captions_[0]->set(name_in_use(), {}, "A is " + name_a + ", B is " + name_b);
    captions_[0]->set("A", name_a, remark_on(pair.a.value(), pair.view_a, *pair_->a), !uses_b());
    captions_[1]->set("B", name_b, remark_on(pair.b.value(), pair.view_b, *pair_->b), uses_b());
}

}  // namespace loupe::ui
