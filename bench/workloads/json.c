/* Builds, prints, parses, copies, compares and searches a document with cJSON. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cJSON.h"

static cJSON *record(int n) {
    cJSON *item = cJSON_CreateObject(), *tags = cJSON_AddArrayToObject(item, "tags");
    char text[80];
    snprintf(text, sizeof text, "item \"%d\"\twith a longer, escaped description\n", n);
    cJSON_AddNumberToObject(item, "id", n);
    cJSON_AddStringToObject(item, "description", text);
    cJSON_AddBoolToObject(item, "active", n % 3);
    cJSON_AddNullToObject(cJSON_AddObjectToObject(item, "owner"), "name");
    for (int i = 0; i < n % 7; i++)
        cJSON_AddItemToArray(tags, cJSON_CreateString(text + 3 * i));
    return item;
}

int main(void) {
    unsigned long sum = 0;
    cJSON *document = cJSON_CreateArray(), *item;
    for (int n = 0; n < 4000; n++)
        cJSON_AddItemToArray(document, record(n));
    for (int round = 0; round < 50; round++) {
        char *text = round % 2 ? cJSON_Print(document) : cJSON_PrintUnformatted(document);
        cJSON *parsed = cJSON_Parse(text), *copy = cJSON_Duplicate(parsed, 1);
        cJSON_Minify(text);
        sum += strlen(text) + (unsigned)cJSON_Compare(document, copy, 1);
        cJSON_ArrayForEach(item, copy) sum += (unsigned)cJSON_GetObjectItem(item, "ID")->valueint;
        cJSON_Delete(copy);
        cJSON_Delete(parsed);
        free(text);
    }
    cJSON_Delete(document);
    printf("%lu\n", sum);
    return 0;
}
