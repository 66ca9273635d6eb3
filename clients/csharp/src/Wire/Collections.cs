using System.Collections.Generic;
using System.Collections.ObjectModel;

namespace Marchland.Wire
{
    internal static class Empty<TKey, TItem>
    {
        public static readonly IReadOnlyDictionary<TKey, TItem> Map =
            new ReadOnlyDictionary<TKey, TItem>(new Dictionary<TKey, TItem>());
    }

    /// <summary>Most lists and maps stay empty, so each is a shared one until its first item is read.</summary>
    internal static class Collections
    {
        public static List<T> With<T>(this IReadOnlyList<T> items, T item)
        {
            var list = items as List<T> ?? new List<T>();
            list.Add(item);
            return list;
        }

        public static Dictionary<TKey, TItem> With<TKey, TItem>(this IReadOnlyDictionary<TKey, TItem> items, TKey key, TItem item)
        {
            var map = items as Dictionary<TKey, TItem> ?? new Dictionary<TKey, TItem>();
            map[key] = item;
            return map;
        }
    }
}
