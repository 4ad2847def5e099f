/* The fixed point of edges and windings. Both C and GLSL include this file. */
#ifndef PAINTWIRE_COVERAGE_UNITS_H
#define PAINTWIRE_COVERAGE_UNITS_H

/* Positions are in these fractions of a pixel, and windings likewise. */
#define PWR_EDGE_BITS 12
#define PWR_EDGE_ONE 4096

/* Without antialiasing a winding changes at whole columns, by the side that their centres are on.
 */
#define PWR_SNAP_TO_COLUMN(x) (((x) + PWR_EDGE_ONE / 2) & -PWR_EDGE_ONE)

#endif
