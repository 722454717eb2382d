#include "tests/ui/window_driver.h"

#include <fmt/core.h>

#include <QAbstractButton>
#include <QApplication>
#include <QFileDialog>
#include <QMimeData>
#include <QSettings>
#include <QTest>

#include <numeric>

#include "tests/support/containers.h"
#include "ui/common/text.h"
#include "ui/panels/contents_delegate.h"

namespace loupe::test {

Tensor counting_floats(const Shape& shape) {
    std::vector<float> values(static_cast<std::size_t>(shape.num_elements()));
    std::iota(values.begin(), values.end(), 0.0F);
    return Tensor::from_data_and_shape(values, shape);
}

std::string npy_of(const ConstTensorView& values) {
    const char* descr = values.dtype() == DType::Float32 ? "<f4" : values.dtype() == DType::Int64 ? "<i8" : "|u1";
    return npy_bytes(
        fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}}}", descr, values.shape().to_string()),
        bytes_of(values));
}

std::string checkpoint_of(const std::vector<std::pair<std::string, Shape>>& tensors) {
    std::string header;
    std::string data;
    for (const auto& [name, shape] : tensors) {
        const std::size_t start = data.size();
        data += bytes_of(counting_floats(shape).view());
        header += fmt::format("{}'{}':{{'dtype':'F32','shape':[{}],'data_offsets':[{},{}]}}", header.empty() ? "" : ",",
                              name, join(shape.dims()), start, data.size());
    }
    return safetensors_bytes("{" + header + "}", data);
}

DialogAnswer pick_button(QMessageBox::StandardButton button) {
    return [button](QWidget* dialog) {
        QTest::mouseClick(qobject_cast<QMessageBox*>(dialog)->button(button), Qt::LeftButton);
    };
}

DialogAnswer pick_file(const std::filesystem::path& path) {
    return [path](QWidget* dialog) {
        for (auto* list : dialog->findChildren<QAbstractItemView*>()) list->clearSelection();
        qobject_cast<QFileDialog*>(dialog)->setOption(QFileDialog::DontConfirmOverwrite);
        dialog->findChild<QLineEdit*>("fileNameEdit")->setText(ui::path_text(path));
        qobject_cast<QDialog*>(dialog)->accept();
    };
}

WindowDriver::WindowDriver(std::shared_ptr<Residency> gpus) : gpus_(std::move(gpus)) {
    if (!gpus_) gpus_ = std::make_shared<Residency>(DeviceChoice{DeviceChoice::Kind::Cpu}, GpuAccess());
    QSettings::setPath(QSettings::IniFormat, QSettings::UserScope, ui::path_text(home_.path()));
    qputenv("XDG_DATA_HOME", home_.path().c_str());
    QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    restart();
}

void WindowDriver::restart() {
    window_.reset();
    const bool is_first = !services_;
    services_.reset();
    services_ = std::make_unique<ui::Services>(ChunkCache::default_budget_bytes, gpus_);
    window_ = std::make_unique<ui::MainWindow>(*services_);
    if (is_first) window_->resize(1400, 900);
    window_->open({});
    window_->show();
    window_->offer_left_over_edits();
    window_->tell_of_settings();
    settle();
}

void WindowDriver::drop(const std::vector<std::filesystem::path>& paths) {
    QList<QUrl> urls;
    for (const auto& path : paths) urls << QUrl::fromLocalFile(ui::path_text(path));
    QMimeData data;
    data.setUrls(urls);
    drop_data(data);
}

void WindowDriver::drop_data(const QMimeData& data) {
    const QPoint point = window_->rect().center();
    const Qt::DropActions actions = Qt::CopyAction | Qt::MoveAction;
    QDragEnterEvent enter(point, actions, &data, Qt::LeftButton, {});
    QDragMoveEvent move(point, actions, &data, Qt::LeftButton, {});
    QDropEvent release(point, actions, &data, Qt::LeftButton, {});
    for (QEvent* event : std::initializer_list<QEvent*>{&enter, &move, &release})
        QCoreApplication::sendEvent(window_->windowHandle(), event);
    settle();
}

void WindowDriver::drop_values(const ConstTensorView& values) {
    drop({folder_.write("a.npy", npy_of(values))});
}

std::filesystem::path WindowDriver::drop_fixture(std::string_view name) {
    std::filesystem::path copy = folder_.path() / fixture_path(name).filename();
    std::filesystem::copy_file(fixture_path(name), copy);
    drop({copy});
    return copy;
}

void WindowDriver::press(const QString& keys) {
    for (const QString& name : keys.split(' ', Qt::SkipEmptyParts)) {
        const QKeyCombination key = QKeySequence(name)[0];
        QTest::keyClick(window_->windowHandle(), key.key(), key.keyboardModifiers());
        settle();
    }
}

void WindowDriver::type(const QString& text) {
    for (const QChar character : text) QTest::keyClick(window_->windowHandle(), character.toLatin1());
    settle();
}

void WindowDriver::enter(const QString& keys, const QString& text) {
    press(keys);
    type(text);
    press("Return");
}

void WindowDriver::click(QWidget* widget, std::optional<QPoint> point, Qt::KeyboardModifiers modifiers) {
    QTest::mouseClick(window_->windowHandle(), Qt::LeftButton, modifiers,
                      widget->mapTo(window_.get(), point.value_or(widget->rect().center())));
    settle();
}

void WindowDriver::click_line(const QString& label) {
    QModelIndex line = tree().model()->index(0, 0);
    while (line.isValid() && line.data() != label) line = tree().indexBelow(line);
    if (!line.isValid()) qFatal("the tree has no line %s", qPrintable(label));
    // On its name: a flag, which may appear at any moment, leads elsewhere.
    const QRect text = ui::ContentsDelegate::parts_of(line, tree().visualRect(line), false).line;
    click(tree().viewport(), QPoint(text.left() + 3, text.center().y()));
}

void WindowDriver::click_fact(const QString& name, const QString& section) {
    auto* list = window_->findChild<ui::PropertyList*>(section);
    click(list, list->place_of(name).center());
}

void WindowDriver::drag(QWidget* widget, QPoint from, QPoint to) {
    QWindow* handle = window_->windowHandle();
    QTest::mousePress(handle, Qt::LeftButton, {}, widget->mapTo(window_.get(), from));
    for (const QPoint point : {(from + to) / 2, to}) QTest::mouseMove(handle, widget->mapTo(window_.get(), point));
    QTest::mouseRelease(handle, Qt::LeftButton, {}, widget->mapTo(window_.get(), to));
    settle();
}

void WindowDriver::turn_wheel(int notches, Qt::KeyboardModifiers modifiers) {
    const QPoint point = page().picture()->mapTo(window_.get(), page().picture()->rect().center());
    QWheelEvent event(point, window_->mapToGlobal(point), {}, {0, 120 * notches}, {}, modifiers, Qt::NoScrollPhase,
                      false);
    QCoreApplication::sendEvent(window_->windowHandle(), &event);
    settle();
}

bool WindowDriver::in_dialogs(const std::function<void()>& action, const std::vector<DialogAnswer>& answers) {
    std::size_t answered_count = 0;
    QTimer watch;
    QObject::connect(&watch, &QTimer::timeout, [&] {
        QWidget* dialog = QApplication::activeModalWidget();
        const bool waits =
            qobject_cast<QMessageBox*>(dialog) != nullptr || qobject_cast<QFileDialog*>(dialog) != nullptr;
        if (waits && answered_count < answers.size()) answers[answered_count++](dialog);
    });
    watch.start(1);
    action();
    return answered_count == answers.size();
}

bool WindowDriver::answer(const QString& keys, QMessageBox::StandardButton button) {
    return in_dialogs([&] { press(keys); }, {pick_button(button)});
}

bool WindowDriver::choose_file(const QString& keys, const std::filesystem::path& path) {
    return choose_file([&] { press(keys); }, path);
}

bool WindowDriver::choose_file(const std::function<void()>& action, const std::filesystem::path& path) {
    return in_dialogs(action, {pick_file(path)});
}

QString WindowDriver::fill_form(const std::map<QString, QString>& answers) {
    const QPointer<QWidget> form = QApplication::activeModalWidget();
    if (!form) qFatal("no form is open");
    for (const auto& [label, text] : answers) form->findChild<QLineEdit*>(label)->setText(text);
    QTest::keyClick(form, Qt::Key_Return);
    settle();
    return form && form->isVisible() ? form->findChild<QLabel*>("form_error")->text() : QString();
}

void WindowDriver::take_offer(const QString& text) {
    auto* link = find<QToolButton>(text);
    if (link == nullptr || !link->isVisible()) qFatal("there is no offer %s", qPrintable(text));
    click(link);
}

void WindowDriver::open_tensor(const QString& name) {
    press("Ctrl+P");
    type(name);
    QTreeView& lines = tree();
    const QModelIndexList found = lines.model()->match(lines.model()->index(0, 0), Qt::DisplayRole, name, 1,
                                                       Qt::MatchExactly | Qt::MatchRecursive);
    if (found.isEmpty()) qFatal("the tree has no tensor %s", qPrintable(name));
    lines.setCurrentIndex(found.front());
    lines.setFocus();
    press("Return");
    find<QLineEdit>("filter")->clear();
    settle();
}

void WindowDriver::settle() {
    const QDeadlineTimer deadline(60'000);
    // One job's outcome may start another, so the window must be found quiet twice.
    for (int quiet_turns = 0; quiet_turns < 2;) {
        if (deadline.hasExpired()) qFatal("the window does not settle");
        const bool is_in_front = window_->isVisible() && QApplication::activeModalWidget() == nullptr;
        if (is_in_front && !window_->isActiveWindow()) window_->activateWindow();
        QCoreApplication::processEvents();
        const bool quiet =
            services_->background.is_idle() && (!is_in_front || (window_->isActiveWindow() && window_->is_settled()));
        quiet_turns = quiet ? quiet_turns + 1 : 0;
        if (!quiet) QTest::qSleep(1);
    }
}

void WindowDriver::pause() {
    const QDeadlineTimer deadline(60'000);
    do {
        if (deadline.hasExpired()) qFatal("the window keeps putting work off");
        QTest::qWait(5);
        settle();
    } while (std::ranges::any_of(services_->background.lulls().findChildren<QTimer*>(), &QTimer::isActive));
}

QColor WindowDriver::color_of(const ui::Cell& cell) {
    const QRectF rect = canvas().rect_of(cell);
    const QImage screen = canvas().viewport()->grab().toImage();
    const QPointF point(rect.left() + std::min(rect.width() / 2, 4.0), rect.center().y());
    return screen.pixelColor((point * screen.devicePixelRatio()).toPoint());
}

QString WindowDriver::fact(const QString& name, const QString& section) {
    return window_->findChild<ui::PropertyList*>(section)->value_of(name);
}

QStringList WindowDriver::column_labels() {
    QStringList labels;
    for (std::int64_t column = 0; column < model().sheet()->columns(); ++column)
        labels << ui::text_of(ui::Header::of_columns(model(), true).label(column));
    return labels;
}

QStringList WindowDriver::tabs() {
    const auto* bar = window_->findChild<QTabBar*>();
    QStringList titles;
    for (int tab = 0; tab < bar->count(); ++tab) titles << bar->tabText(tab);
    return titles;
}

QStringList WindowDriver::lines() {
    QStringList labels;
    for (QModelIndex line = tree().model()->index(0, 0); line.isValid(); line = tree().indexBelow(line))
        labels << line.data().toString();
    return labels;
}

}  // namespace loupe::test
