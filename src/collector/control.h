#pragma once

// Pausing, resuming and marking the recording from within the program.

namespace sonde::collector {

// Installs the handler of --toggle-signal, if that was given.
void start_control();

// Carries out a call of prctl that sonde.h made. False if it is any other.
bool obey_request(int option, long request, long name);

}  // namespace sonde::collector
