# Writes the same records as XML, YAML, JSON and text of mixed directions, each to the file of that name.
BEGIN {
    words = split("north river שלום עולם مرحبا كتاب stone (42) été 3.14 quiet lamp", word, " ")
    print "<list xmlns='urn:list' xmlns:t='urn:tag'>" >"xml"
    print "[" >"json"
    for (n = 1; n <= 60000; n++) {
        text = "item"
        for (i = 0; i < 4 + n % 9; i++)
            text = text " " word[1 + (n * 7 + i * i) % words]
        printf "<item id='%d' price='%d.5'><name>%s &amp; more</name><t:tag>a%d</t:tag><t:tag/></item>\n", n, n % 977, text, n % 31 >"xml"
        printf "- id: %d\n  price: %d.5\n  name: \"%s\"\n  tags: [a%d, b]\n", n, n % 977, text, n % 31 >"yaml"
        printf "{\"id\": %d, \"price\": %d.5, \"name\": \"%s\\n\", \"tags\": [\"a%d\", null, true]},\n", n, n % 977, text, n % 31 >"json"
        print text >"text"
    }
    print "</list>" >"xml"
    print "{}]" >"json"
}
