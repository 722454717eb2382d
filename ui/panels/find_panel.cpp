#include "ui/panels/find_panel.h"

#include <QKeyEvent>

#include <algorithm>
#include <numeric>

#include "ui/common/byte_size.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/models/slice_places.h"

namespace loupe::ui {
namespace {

constexpr std::int64_t most_listed = 500;

ViewMap searched_view(const Plane& plane) {
    std::vector<int> axes(plane.axes().size());
    std::iota(axes.begin(), axes.end(), 0);
    return plane.all_slices().transposed(in_screen_order(plane, axes));
}

}  // namespace

FindPanel::FindPanel(Services& services) : services_(services), summary_(make_label({}, "muted")) {
    box_->setObjectName("find");
    box_->setAccessibleName("Condition");
    box_->setPlaceholderText("nan, inf, > 6, abs(x) < 1e-8");
    box_->setFont(number_font());
    box_->setAcceptDrops(false);
    summary_->setObjectName("found");
    summary_->setFont(interface_font(12));
    summary_->setWordWrap(true);
    summary_->setAlignment(Qt::AlignTop);
    summary_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    set_look(list_, "matches");
    list_->setAccessibleName("Matches");
    list_->setFont(number_font());
    list_->setUniformItemSizes(true);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

    auto* buttons = make_layout<QHBoxLayout>(nullptr, {}, 8);
    const auto add_button = [&](const QString& text, const QString& tooltip, const std::function<void()>& run) {
        QToolButton* button = make_button(text, "link", tooltip);
        button->setFont(interface_font(12));
        buttons->addWidget(button);
        connect(button, &QToolButton::clicked, this, run);
    };
    for (const auto& [text, condition] : {std::pair{"NaN", "isnan(x)"}, {"Inf", "isinf(x)"}}) {
        add_button(text, condition, [this, condition = condition] {
            box_->setText(condition);
            if (read_box()) search(true);
        });
    }
    buttons->addStretch();
    add_button("‹ Previous", "Shift+F3", [this] { step(true); });
    add_button("Next ›", "F3", [this] { step(false); });

    auto* controls = make_layout<QVBoxLayout>(nullptr, {}, 6);
    controls->addWidget(box_);
    controls->addLayout(buttons);
    controls->addWidget(summary_, 1);
    auto* layout = make_layout<QHBoxLayout>(this, {14, 4, 4, 6}, 16);
    layout->addLayout(controls, 2);
    layout->addWidget(list_, 3);

    connect(box_, &QLineEdit::textEdited, this, [this] { set_invalid(box_, false); });
    connect(box_, &QLineEdit::returnPressed, this, [this] { step(false); });
    connect(list_, &QListWidget::currentRowChanged, this, [this](int row) {
        if (row >= 0) go_to(matches_[row].index);
    });
    connect(list_, &QListWidget::clicked, this, [this](const QModelIndex& line) { go_to(matches_[line.row()].index); });
}

void FindPanel::set_model(TabModel* model) {
    if (model_) model_->disconnect(this);
    model_ = model;
    if (model != nullptr) {
        connect(model, &TabModel::sheet_changed, this, &FindPanel::follow);
        connect(model, &TabModel::plane_changed, this, &FindPanel::follow);
    }
    follow();
}

void FindPanel::focus() {
    box_->setFocus();
    box_->selectAll();
}

void FindPanel::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape) return emit finished();
    event->ignore();
}

bool FindPanel::read_box() {
    try {
        condition_ = Condition::parse(box_->text().toStdString());
        set_invalid(box_, false);
        return model_ != nullptr;
    } catch (const Error& error) {
        point_at_mistake(box_, error);
        tell(error.what(), true);
        return false;
    }
}

void FindPanel::follow() {
    if (model_ && searched_snapshot_.lock() == model_->sheet()->snapshot() &&
        searched_map_ == searched_view(model_->plane()))
        return;
    searched_snapshot_.reset();
    searching_.stop();
    stepping_.stop();
    lull_.stop();
    show_matches({});
    tell(condition_ ? "" : "Type a condition and press Enter. It searches every slice.");
    if (!model_ || !condition_ || !isVisible()) return;
    const double bytes = byte_size(searched_view(model_->plane()).shape(), model_->sheet()->dtype());
    bytes > unasked_scan_bytes(*model_->document()->input()) ? tell("Enter searches " + size_text(bytes))
                                                             : lull_.start();
}

void FindPanel::search(bool then_go) {
    lull_.stop();
    searched_snapshot_ = model_->sheet()->snapshot();
    searched_map_ = searched_view(model_->plane());
    show_matches({});
    tell("Searching…");
    searching_.start(
        "Searching " + model_->title(), Priority::Scan,
        [source = model_->numbers_of(searched_map_), condition = *condition_](Progress& progress) {
            return find_matches(*source, condition, most_listed, progress);
        },
        [this, then_go](Matches matches) {
            show_matches(std::move(matches));
            if (then_go && !matches_.empty()) list_->setCurrentRow(0);
        },
        [this](const Error& error) {
            searched_snapshot_.reset();
            tell(error.what(), error.kind() != ErrorKind::Cancelled);
        });
}

void FindPanel::step(bool backward) {
    const std::string before = condition_ ? condition_->to_string() : "";
    if (box_->text().isEmpty()) return focus();
    if (!read_box()) return;
    if (condition_->to_string() != before || searched_snapshot_.expired()) return search(true);
    if (matches_.empty() && !searching_.is_running()) return;
    stepping_.start(
        "Searching " + model_->title(), Priority::Scan,
        [source = model_->numbers_of(searched_map_), condition = *condition_,
         from = in_screen_order(model_->plane(), cursor_in_slices(*model_)),
         backward](Progress& progress) { return find_next(*source, condition, from, backward, progress); },
        [this](const std::optional<Match>& match) {
            if (!match) return;
            const auto listed = std::ranges::find(matches_, match->index, &Match::index);
            const QSignalBlocker quiet(list_);
            list_->setCurrentRow(listed == matches_.end() ? -1 : static_cast<int>(listed - matches_.begin()));
            go_to(match->index);
        },
        [this](const Error& error) { tell(error.what(), error.kind() != ErrorKind::Cancelled); });
}

void FindPanel::show_matches(Matches matches) {
    const QSignalBlocker quiet(list_);
    list_->clear();
    matches_ = std::move(matches.first);
    QStringList lines;
    const qsizetype widest = index_text(searched_map_.shape().dims()).size();
    for (const Match& match : matches_)
        lines << index_text(match.index).leftJustified(widest + 3) + text_of(match.value.to_string());
    list_->addItems(lines);
    QString summary = matches.count == 1 ? "1 match" : count_text(matches.count) + " matches";
    summary += " in " + shape_text(searched_map_.shape());
    if (matches.count > most_listed) summary += "; the first " + count_text(most_listed) + " are listed";
    if (matches.unreadable > 0) summary += ". Incomplete: " + counted(matches.unreadable, "value") + " cannot be read";
    tell(summary, matches.unreadable > 0);
}

void FindPanel::go_to(const Dims& index) {
    go_to_in_slices(*model_, in_screen_order(model_->plane(), index));
    emit went_to_cell();
}

void FindPanel::tell(const QString& text, bool is_error) {
    summary_->setText(text);
    set_invalid(summary_, is_error);
}

}  // namespace loupe::ui
