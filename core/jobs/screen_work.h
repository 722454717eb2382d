#pragma once

namespace loupe {

/// Called before and after each job that works for the screen.
void note_screen_work();

/// For work that nobody waits for, between its blocks. While the screen is changing, it offers the core to other
/// threads, which the system would otherwise keep waiting for milliseconds at each stage of a frame.
void give_way_to_screen();

}  // namespace loupe
