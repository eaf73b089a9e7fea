#ifndef PAPI_REGION_OUTPUT_DOCUMENT_H
#define PAPI_REGION_OUTPUT_DOCUMENT_H

#include "module.h"

#include <jansson.h>

/* This process's regions, in the form that papi_hl_output_writer reads. NULL if memory ran out. */
json_t *papi_region_document(const struct papi_region_run *run);

#endif
