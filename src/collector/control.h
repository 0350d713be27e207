#pragma once

// Pausing, resuming and marking the recording from within the program.

namespace sonde::collector {

// Installs the handlers of the signals that pause and that ask for a snapshot, if any were given.
void start_control();

// Carries out a call of prctl that sonde.h made. False if it is any other.
bool obey_request(int option, long request, long name);

// These act only while is_recording(), and are safe in a signal handler.
void set_paused(bool is_paused);
// A mark that the recorder hears of at once.
void mark_for_snapshot(const char* label);
// The program runs on.
void end_recording();

}  // namespace sonde::collector
