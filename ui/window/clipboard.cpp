#include "ui/window/clipboard.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMimeData>
#include <QPointer>
#include <QUuid>

#include <algorithm>

#include "core/analysis/table_text.h"
#include "core/document/history_text.h"
#include "core/document/paste.h"
#include "core/source/memory_source.h"
#include "ui/common/text.h"

namespace loupe::ui {
namespace {

constexpr const char* token_type = "application/x-tensorloupe-cells";

QByteArray token_on_clipboard() {
    const QMimeData* content = QGuiApplication::clipboard()->mimeData();
    return content != nullptr ? content->data(token_type) : QByteArray();
}

}  // namespace

void Clipboard::Copied::require_unchanged() const {
    if (!input) return;
    const auto open = document.lock();
    const bool has_changed = input->files().empty() ? !open || open->input() != input || open->is_outdated()
                                                    : std::ranges::any_of(input->files(), &File::was_written);
    if (has_changed)
        throw Error(ErrorKind::Conflict,
                    input->name() + ": it has changed since those cells were copied; copy them again");
}

void Clipboard::Copied::take_into_memory(const std::stop_token& stop) {
    const Region elements = sheet->elements_of(cells);
    const auto values = std::make_shared<MemorySource>(sheet->values()->read(elements, stop));
    require_unchanged();
    cells[0].start = 0;
    cells[1].start %= sheet->columns_per_element();
    sheet = std::make_shared<Sheet>(Draft(values).snapshot(), ViewMap(values->shape(), values->dtype()));
    input = nullptr;
}

void Clipboard::put_on_clipboard(const Copied& copied, const std::optional<QString>& text) {
    auto* content = new QMimeData;
    if (text) content->setText(*text);
    content->setData(token_type, copied.token);
    QGuiApplication::clipboard()->setMimeData(content);
    background_.release(std::make_shared<Copied>(std::exchange(copied_, copied)));
}

void Clipboard::copy(const TabModel& model) {
    const auto copied =
        std::make_shared<Copied>(Copied{model.sheet(), model.selection().region(), QUuid::createUuid().toByteArray(),
                                        model.document()->input(), model.document()});
    const QString news = "Copied " + counted(copied->cells.num_elements(), "value");
    // At once, so that a paste that comes before the text does not take what was copied before.
    put_on_clipboard(*copied, std::nullopt);
    if (copied->cells.num_elements() > most_cells_as_text)
        return emit succeeded(news + " for this window only; File › Export View writes them for other programs");
    const auto text = std::make_shared<QString>();
    tasks_.start(
        "Copying",
        [text, copied](Progress& progress) {
            copied->take_into_memory(progress.stop());
            *text = text_of(table_text(*copied->sheet, copied->cells, progress));
        },
        [this, text, copied, news](const Error* error) {
            if (!has_succeeded(error) || token_on_clipboard() != copied->token) return;
            put_on_clipboard(*copied, *text);
            emit succeeded(news);
        });
}

void Clipboard::paste(TabModel& model) {
    const bool is_ours = copied_.sheet && token_on_clipboard() == copied_.token;
    const QString text = is_ours ? QString() : QGuiApplication::clipboard()->text();
    if (!is_ours && text.isEmpty())
        throw_invalid("The clipboard holds no text. Copy cells here or in a spreadsheet first.");
    const auto covered = std::make_shared<Region>();
    editing_.apply(
        model.document(), model.tensor(), "Pasting",
        [covered, target = model.selected_cells(), text, copied = is_ours ? copied_ : Copied(),
         spool = recovery_.new_spool(model.document())](Progress& progress) {
            Paste paste = copied.sheet ? paste_cells(target, *copied.sheet, copied.cells, spool, progress)
                                       : paste_text(target, text.toStdString());
            copied.require_unchanged();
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
