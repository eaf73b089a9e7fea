/* Regions: named, nested stretches of a program, counted for each thread with no set-up call. */
#ifndef TALLY_REGION_H
#define TALLY_REGION_H

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
}
#endif

#endif
