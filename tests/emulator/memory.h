#pragma once

namespace emulator
{

constexpr int NO_CARD = -1;

/* From now on, only this card's memory can be touched without a fault. */
void open_memory(int card);

} // namespace emulator
