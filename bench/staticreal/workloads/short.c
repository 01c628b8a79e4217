/* Parses, prints, compares and patches some documents with cJSON, good and bad. */
#include <stdio.h>
#include <string.h>
#include "cJSON_Utils.h"

static const char *const documents[] = {
    "{\"name\": \"a\\n\\u00e9\\ud83d\\ude00\", \"list\": [1, 2.5, -3e20, null, true], \"b/~\": {\"z\": false, \"y\": []}}",
    "{\"name\": \"b\", \"list\": [1, 7], \"new\": {}, \"b/~\": {\"y\": [0], \"x\": null}}",
    "[{\"op\": \"copy\", \"from\": \"/list/0\", \"path\": \"/c\"}, {\"op\": \"move\", \"from\": \"/c\", \"path\": \"/list/1\"},"
    " {\"op\": \"test\", \"path\": \"/name\", \"value\": \"b\"}, {\"op\": \"none\", \"path\": \"\"}]",
    "[]", "{}", "\"\"", "[1, ", "{\"a\" 1}", "\"\\ud800\"", "/* note */ [1, // end\n 2]",
};
enum { count = sizeof documents / sizeof *documents };

static void show(cJSON *item)
{
    char room[400], *texts[] = {cJSON_Print(item), cJSON_PrintUnformatted(item), cJSON_PrintBuffered(item, 4, 1)};
    for (int i = 0; i < 3; i++) {
        puts(texts[i] ? texts[i] : "none");
        cJSON_free(texts[i]);
    }
    if (cJSON_PrintPreallocated(item, room, sizeof room, 0)) puts(room);
    cJSON_Delete(item);
}

static void pair(cJSON *a, cJSON *b)
{
    cJSON *patches = cJSONUtils_GeneratePatches(a, b), *copy = cJSON_Duplicate(a, 1);
    printf("%d %d\n", cJSON_Compare(a, b, 0), cJSONUtils_ApplyPatches(copy, patches));
    printf("%d\n", cJSONUtils_ApplyPatchesCaseSensitive(copy, b));
    show(patches);
    show(cJSONUtils_MergePatch(copy, b));
    show(cJSONUtils_GenerateMergePatch(a, b));
    cJSON_free(cJSONUtils_FindPointerFromObjectTo(a, cJSONUtils_GetPointer(a, "/list/1")));
    cJSON_ReplaceItemInObject(a, "name", cJSON_CreateNumber(cJSON_GetArraySize(b)));
    cJSON_InsertItemInArray(cJSON_GetObjectItem(a, "list"), 1, cJSON_CreateRaw("0"));
    cJSON_DeleteItemFromArray(b, 0);
    show(a);
    show(b);
}

int main(void)
{
    static const int whole[] = {1, 2};
    static const float single[] = {1.5f};
    static const double wide[] = {2.5, 1e300};
    for (int i = 0; i < count; i++) {
        char text[400];
        cJSON_Minify(strcpy(text, documents[i]));
        show(cJSON_Parse(text));
        for (int j = 0; j < 5; j++) pair(cJSON_Parse(documents[i]), cJSON_Parse(documents[j]));
    }
    show(cJSON_CreateIntArray(whole, 2));
    show(cJSON_CreateFloatArray(single, 1));
    show(cJSON_CreateDoubleArray(wide, 2));
    show(cJSON_CreateStringArray(documents, 2));
    return 0;
}
