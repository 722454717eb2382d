#pragma once

#include <QWidget>

#include <vector>

namespace loupe::ui {

class Spoken;

/// A titled list of names and values. A value that does not fit beside its name wraps below it.
/// Up and Down go through the rows, and Enter follows a link. The context menu or Ctrl+C copies a value. It hides while
/// it is empty.
class PropertyList : public QWidget {
    Q_OBJECT

public:
    struct Row {
        QString name;
        QString value;
        /// A Link or an Alarm can be clicked.
        enum class Look { Plain, Link, Alarm } look = Look::Plain;

        friend bool operator==(const Row&, const Row&) = default;
    };

    /// `controls` go between the title and the rows.
    explicit PropertyList(const QString& title, QWidget* controls = nullptr);

    void set_rows(std::vector<Row> rows);
    /// While the rows are about to be replaced.
    void set_dimmed(bool dimmed);
    QRect place_of(const QString& name) const;
    /// Empty if there is no such row.
    QString value_of(const QString& name) const;

    bool hasHeightForWidth() const override { return true; }
    int heightForWidth(int width) const override;

signals:
    void clicked(const QString& name);

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    /// The area of each row.
    std::vector<QRect> places(int width) const;
    /// Null if there is none.
    const Row* row_at(QPoint point) const;
    void follow_link(const Row* row);
    /// Clamps it to the rows.
    void set_current(int row);

    QWidget* controls_;
    Spoken* spoken_;
    /// The row that the keys are on.
    int current_ = 0;
    std::vector<Row> rows_;
    bool is_dimmed_ = false;
};

}  // namespace loupe::ui
