#pragma once

#include <QMessageBox>
#include <QTreeView>

#include "tests/support/test_files.h"
#include "ui/main/main_window.h"

namespace loupe::test {

/// float32 values that count up from 0 in row-major order.
Tensor counting_floats(const Shape& shape);
/// The bytes of an .npy file of float32, int64 or uint8 values.
std::string npy_of(const ConstTensorView& values);
/// The bytes of a safetensors file in which each tensor is `counting_floats`.
std::string checkpoint_of(const std::vector<std::pair<std::string, Shape>>& tensors);

using DialogAnswer = std::function<void(QWidget* dialog)>;
DialogAnswer pick_button(QMessageBox::StandardButton button);
DialogAnswer pick_file(const std::filesystem::path& path);

/// A real window with settings of its own. Input enters through the top-level window, as a user's does, so shortcuts
/// and focus take part. Each action returns once the window has caught up with it.
class WindowDriver {
public:
    /// Without `gpus`, on the CPU alone.
    explicit WindowDriver(std::shared_ptr<Residency> gpus = nullptr);

    const ScratchFolder& folder() const { return folder_; }
    ui::MainWindow& window() { return *window_; }
    /// Ends the window without closing it, and starts another with the same settings.
    void restart();

    /// Onto whatever lies in the middle of the window.
    void drop(const std::vector<std::filesystem::path>& paths);
    void drop_data(const QMimeData& data);
    /// Writes "a.npy" and drops it.
    void drop_values(const ConstTensorView& values);

    /// Drops a copy of a file of tests/data, and returns its path.
    std::filesystem::path drop_fixture(std::string_view name);

    /// Key combinations with spaces between: "Ctrl+End Shift+Up".
    void press(const QString& keys);
    void type(const QString& text);
    /// Presses `keys`, types `text` and presses Enter.
    void enter(const QString& keys, const QString& text);
    void click(QWidget* widget, std::optional<QPoint> point = {}, Qt::KeyboardModifiers modifiers = {});
    void click_line(const QString& label);
    /// On a row of the inspector.
    void click_fact(const QString& name, const QString& section);
    void drag(QWidget* widget, QPoint from, QPoint to);
    void turn_wheel(int notches, Qt::KeyboardModifiers modifiers = {});

    // These answer the dialog that `keys` open, and return whether there was one.
    bool answer(const QString& keys, QMessageBox::StandardButton button);
    bool choose_file(const QString& keys, const std::filesystem::path& path);
    bool choose_file(const std::function<void()>& action, const std::filesystem::path& path);
    /// Returns whether a dialog came for each answer.
    bool in_dialogs(const std::function<void()>& action, const std::vector<DialogAnswer>& answers);
    /// Sets boxes of the open form by their labels, and accepts it. Returns its complaint, or "".
    QString fill_form(const std::map<QString, QString>& answers);
    /// Clicks a link of a notice or a banner.
    void take_offer(const QString& text);
    /// Through the tree's filter.
    void open_tensor(const QString& name);

    /// Runs the first command that the palette finds for these words.
    void command(const QString& words) { enter("Ctrl+Shift+P", words); }

    /// Waits for the picture, and for every job that has started.
    void settle();
    /// Also waits for what the window puts off until the user pauses: scans, charts, exact pictures.
    void pause();

    ui::TensorPage& page() { return *window_->current_page(); }
    ui::Settings& settings() { return services_->settings; }
    ui::TabModel& model() { return window_->current_page()->model(); }
    ui::Canvas& canvas() { return window_->current_page()->canvas(); }
    QTreeView& tree() { return *window_->findChild<QTreeView*>("contents"); }
    /// In the current tab, or else anywhere.
    template <class Widget>
    Widget* find(const QString& name = {}) {
        Widget* own = window_->current_page() ? window_->current_page()->findChild<Widget*>(name) : nullptr;
        return own != nullptr ? own : window_->findChild<Widget*>(name);
    }

    QPoint center_of(const ui::Cell& cell) { return canvas().rect_of(cell).center().toPoint(); }
    /// What the screen shows near the cell's left edge, clear of its number and its outline.
    QColor color_of(const ui::Cell& cell);
    /// A row of the inspector.
    QString fact(const QString& name, const QString& section = "Cell");
    QString expression() { return find<QLineEdit>("expression")->text(); }
    QString notice() { return find<ui::Notice>()->text(); }
    QString banner(const QString& name) { return find<ui::Banner>(name)->text(); }
    QStringList column_labels();
    QStringList tabs();
    /// The tree's visible lines.
    QStringList lines();

private:
    ScratchFolder folder_;
    ScratchFolder home_;
    std::shared_ptr<Residency> gpus_;
    std::unique_ptr<ui::Services> services_;
    std::unique_ptr<ui::MainWindow> window_;
};

}  // namespace loupe::test
