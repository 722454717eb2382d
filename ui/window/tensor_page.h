#pragma once

#include <QGridLayout>
#include <QStackedLayout>
#include <QWidget>

#include <memory>

#include "ui/canvas/canvas_keys.h"
#include "ui/canvas/tile_grid.h"
#include "ui/panels/banner.h"
#include "ui/panels/expression_bar.h"
#include "ui/panels/prompt.h"

namespace loupe::ui {

class LinesView;

/// The content of one tab: the expression, the axis controls and the picture, over one TabModel.
class TensorPage : public QWidget {
    Q_OBJECT

public:
    TensorPage(Services& services, std::unique_ptr<TabModel> model);
    ~TensorPage() override;

    TabModel& model() const { return *model_; }
    Presentation& presentation() { return presentation_; }
    Mode mode() const { return presentation_.mode(); }
    Coloring& coloring() { return coloring_; }
    Canvas& canvas() const { return *canvas_; }
    CellEditor& editor() const { return *editor_; }
    /// The canvas, the chart or the grid.
    QAbstractScrollArea* picture() const;
    /// Whether the picture has every visible value.
    virtual bool is_painted() const;
    /// Leaves just the picture, which the host's controls then stand for.
    void lie_in(TensorPage& host);
    /// The page that commands and panels are about: this one, or one that lies in it.
    virtual TensorPage& part_in_use() { return *this; }

    /// Values come with the cursor on screen, and the other modes with the whole view.
    void show_mode(Mode mode);
    /// Takes the mode, the colours and the position of a tab with the same view.
    void look_as(const TensorPage& other);
    void zoom_by(double factor);
    /// Ways out of what the tensor's warning tells of.
    void set_remedies(std::function<Offers()> remedies);

    void focus_expression() { host_->expression_->focus(); }
    void ask_go_to();
    void ask_reshape();
    void ask_fill();
    void ask_statement();
    void ask_color_range();

signals:
    void painted();
    /// `part_in_use` is another, or shows another tensor.
    void part_changed();
    void picture_added(QWidget* picture);
    void failed(const QString& message);
    /// An edit, of a tensor or a view that is read-only.
    void refused(const QString& message);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    /// The rows above the picture.
    QBoxLayout& controls() const { return *static_cast<QBoxLayout*>(controls_->layout()); }
    /// The picture lies in its row 1, at first in column 0.
    QGridLayout& stage() const { return *stage_; }
    void place_picture(int column);

private:
    void show_caveat();
    void follow_mode();
    QWidget* picture_for(Mode mode);
    void ask(Prompt::Question question);

    Services& services_;
    TensorPage* host_ = this;
    std::unique_ptr<TabModel> model_;
    Presentation presentation_;
    Coloring coloring_;
    /// Holds every other widget, so that they can go before the models do.
    std::unique_ptr<QWidget> content_;
    QWidget* controls_ = new QWidget;
    QGridLayout* stage_ = new QGridLayout;
    ExpressionBar* expression_;
    Banner* caveat_ = new Banner("caveat");
    QStackedLayout* pictures_ = new QStackedLayout;
    Canvas* canvas_;
    CellEditor* editor_;
    CanvasKeys* keys_;
    // These are made when they are first needed.
    LinesView* lines_ = nullptr;
    TileGrid* tiles_ = nullptr;
    Prompt* prompt_ = nullptr;
    std::function<Offers()> remedies_;
};

}  // namespace loupe::ui
