#pragma once

class QMainWindow;

namespace tilescope::window {

/// Gives a panel the keyboard when any part of it, its title or its tab is clicked. Commands such as Find and Enlarge
/// Panel then mean the panel that was clicked last.
void focusClickedPanels(QMainWindow& docks);

} // namespace tilescope::window
