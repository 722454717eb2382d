#pragma once

#include <QObject>

#include "ui/models/recovery_keeper.h"
#include "ui/models/tab_model.h"

namespace loupe::ui {

/// Copies and pastes cells. Other programs get exact text; within the window, the values themselves are pasted, as they
/// were when they were copied, and in any number.
class Clipboard : public QObject {
    Q_OBJECT

public:
    Clipboard(Background& background, Tasks& tasks, Editing& editing, RecoveryKeeper& recovery)
        : background_(background), tasks_(tasks), editing_(editing), recovery_(recovery) {}

    void copy(const TabModel& model);
    void paste(TabModel& model);
    /// The steps so far, as a command or as NumPy code.
    void copy_history(const std::shared_ptr<Document>& document, bool as_numpy);

signals:
    void succeeded(const QString& news);
    void failed(const QString& message);

private:
    struct Copied {
        std::shared_ptr<const Sheet> sheet;
        Region cells;
        /// The clipboard holds it for as long as these are its content.
        QByteArray token;
        /// What `sheet` reads; null once the cells are in memory.
        InputPtr input;
        std::weak_ptr<Document> document;

        /// Throws if the bytes under the sheet may have changed.
        void require_unchanged() const;
        void take_into_memory(const std::stop_token& stop);
    };

    void put_on_clipboard(const Copied& copied, const std::optional<QString>& text);
    /// Whether it is no error.
    bool has_succeeded(const Error* error);

    Background& background_;
    Tasks& tasks_;
    Editing& editing_;
    RecoveryKeeper& recovery_;
    Copied copied_;
};

}  // namespace loupe::ui
