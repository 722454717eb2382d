#include "ui/window/clipboard.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMimeData>
#include <QPointer>
#include <QUuid>

#include "core/analysis/table_text.h"
#include "core/document/history_text.h"
#include "core/document/paste.h"
#include "ui/common/text.h"

namespace loupe::ui {
namespace {

constexpr const char* token_type = "application/x-tensorloupe-cells";

}  // namespace

void Clipboard::copy(const TabModel& model) {
    const Copied copied{model.sheet(), model.selection().region(), QUuid::createUuid().toByteArray()};
    const bool has_text = copied.cells.num_elements() <= most_cells_as_text;
    const auto text = std::make_shared<QString>();
    tasks_.start(
        "Copying",
        [text, copied, has_text](Progress& progress) {
            if (has_text) *text = text_of(table_text(*copied.sheet, copied.cells, progress));
        },
        [this, text, copied, has_text](const Error* error) {
            if (!has_succeeded(error)) return;
            auto* content = new QMimeData;
            if (has_text) content->setText(*text);
            content->setData(token_type, copied.token);
            QGuiApplication::clipboard()->setMimeData(content);
            background_.release(std::exchange(copied_, copied).sheet);
            emit succeeded(
                "Copied " + counted(copied.cells.num_elements(), "value") +
                (has_text ? "" : " for this window only; File › Export View writes them for other programs"));
        });
}

void Clipboard::paste(TabModel& model) {
    const QMimeData* content = QGuiApplication::clipboard()->mimeData();
    const bool is_ours = content != nullptr && copied_.sheet && content->data(token_type) == copied_.token;
    const QString text = is_ours ? QString() : QGuiApplication::clipboard()->text();
    if (!is_ours && text.isEmpty()) throw_invalid("The clipboard holds no text.");
    const auto covered = std::make_shared<Region>();
    editing_.apply(
        model.document(), model.tensor(), "Pasting",
        [covered, target = model.selected_cells(), text, copied = is_ours ? copied_ : Copied(),
         spool = recovery_.new_spool(model.document())](Progress& progress) {
            Paste paste = copied.sheet ? paste_cells(target, *copied.sheet, copied.cells, spool, progress)
                                       : paste_text(target, text.toStdString());
            *covered = paste.cells;
            return std::move(paste.statements);
        },
        [this, covered, open = QPointer(&model)](const Error* error) {
            if (!has_succeeded(error)) return;
            const Region& cells = *covered;
            if (open) open->select({{cells[0].start, cells[1].start}, {cells[0].last(), cells[1].last()}});
            emit succeeded("Pasted into " + counted(cells.num_elements(), "cell"));
        });
}

void Clipboard::copy_history(const std::shared_ptr<Document>& document, bool as_numpy) {
    const auto text = std::make_shared<QString>();
    tasks_.start(
        "Copying the history",
        [text, document, as_numpy](Progress&) {
            *text = text_of(as_numpy ? history_as_numpy(*document) : history_as_command(*document));
        },
        [this, text, as_numpy](const Error* error) {
            if (!has_succeeded(error)) return;
            QGuiApplication::clipboard()->setText(*text);
            emit succeeded(as_numpy ? "Copied the history as NumPy code" : "Copied the history as a command");
        });
}

bool Clipboard::has_succeeded(const Error* error) {
    if (error != nullptr && error->kind() != ErrorKind::Cancelled) emit failed(error->what());
    return error == nullptr;
}

}  // namespace loupe::ui
