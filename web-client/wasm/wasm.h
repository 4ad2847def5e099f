/* How a module and its TypeScript name each other's functions. */
#pragma once

#define IMPORT(name) __attribute__((import_name(name)))
#define EXPORT(name) __attribute__((export_name(name)))
